import { pluralize } from '../../core/common/text';
import type { Cause } from '../../engine/loop/causes';
import type { LabCall, LabReply, LabRequest } from '../model';

/** Marks every word of the playbook's, so that nobody takes it for a model's. */
const LABEL = '[scripted]';
const SERVICE_STATUS = 'systemctl status nginx --no-pager';
const SERVICE_LOG = 'journalctl -u nginx -n 30 --no-pager';
const RESTART = 'sudo systemctl restart nginx';
const HEALTH_CHECK = 'curl -sI http://localhost/';

interface Seen {
  name: string;
  node?: string;
  command?: string;
  status: string;
  citation: string;
  text: string;
}

/** What has happened since the last thing that a person or the server asked. */
interface Turn {
  prompt: string;
  seen: Seen[];
  tools: string[];
  resultOf(command: string): Seen | undefined;
}

/**
 * Stands in for a model in the demo. It can read a briefing and keep nginx up, and takes
 * each step from the results that it was given, as a model would.
 */
export function playbook(request: LabRequest): LabReply {
  const turn = readTurn(request);
  if (turn.tools.length === 0) return { text: `${LABEL} I only know how to look after nginx.` };
  if (turn.tools.includes('record-observation')) return watch(turn);
  return /^.* cannot reach /.test(turn.prompt) ? blameFirstSuspect(turn) : mend(turn);
}

/** Answers from the briefing alone. */
function blameFirstSuspect(turn: Turn): LabReply {
  const [, callId, result = '{}'] = /<data call="(\d+)".*\n(\{"suspects":.*)/.exec(turn.prompt) ?? [];
  const { suspects = [] }: { suspects?: (Cause & { summary: string })[] } = JSON.parse(result);
  if (!suspects[0]) return finish(turn, 'The briefing names no suspect, so the cause is unknown.');
  const { summary, node, component, kind } = suspects[0];
  return finish(
    turn,
    `The briefing ranks ${node} first, out of ${pluralize(suspects.length, 'suspect')}: ${summary}`,
    {
      causes: [{ node, component, kind }],
      evidence: [`call:${callId}`],
    },
  );
}

function readTurn({ messages, tools }: LabRequest): Turn {
  const start = messages.findLastIndex(({ role, text }) => role === 'user' && !text.startsWith('[Nocturne]'));
  const recent = messages.slice(start);
  const results = recent.filter(({ role }) => role === 'tool');
  const calls = recent.flatMap((message) => (message.role === 'assistant' ? message.calls : []));
  const seen = calls.map(({ name, arguments: input }, index): Seen => {
    const text = results[index]?.text ?? '';
    const [, id, status = ''] = /call="(\d+)" status="(\w+)"/.exec(text) ?? [];
    return { name, status, text, citation: `call:${id}`, ...(input as Pick<Seen, 'node' | 'command'>) };
  });
  return {
    prompt: recent[0]?.text ?? '',
    seen,
    tools,
    resultOf: (command) => seen.findLast((call) => call.command === command),
  };
}

function ssh(node: string, command: string): LabCall {
  return { name: 'execute-ssh-command', arguments: { node, command } };
}

function say(text: string, ...calls: LabCall[]): LabReply {
  return { text: `${LABEL} ${text}`, calls };
}

function finish({ tools, seen }: Turn, explanation: string, state: Record<string, unknown> = {}): LabReply {
  const evidence = seen.map(({ citation }) => citation);
  if (!tools.includes('finish-iteration'))
    return say([explanation, ...evidence.map((citation) => `[${citation}]`)].join(' '));
  const input = { explanation: `${LABEL} ${explanation}`, evidence, ...state };
  return { calls: [{ name: 'finish-iteration', arguments: input }] };
}

function inspect(node: string): LabReply {
  return say(
    `Reading the state and the log of nginx on ${node}.`,
    ssh(node, SERVICE_STATUS),
    ssh(node, SERVICE_LOG),
  );
}

function isRunning(serviceStatus: Seen): boolean {
  return serviceStatus.text.includes('active (running)');
}

function causeIn(log: Seen | undefined): string {
  if (/OOM killer|oom-kill/i.test(log?.text ?? '')) return 'the kernel killed it for lack of memory';
  return /No space left/.test(log?.text ?? '') ? 'the disk is full' : 'its log does not say why';
}

/** A task or a chat turn: find the server, read its log, ask to restart, check. */
function mend(turn: Turn): LabReply {
  const restart = turn.resultOf(RESTART);
  if (restart?.node) return confirm(turn, restart, restart.node);

  const status = turn.resultOf(SERVICE_STATUS);
  if (status?.status === 'error')
    return finish(turn, `I could not look at ${status.node}, so its state is unknown.`);
  if (status && isRunning(status))
    return finish(turn, `nginx is running on ${status.node}. Nothing needs mending.`);
  if (status?.node) {
    return say(
      `nginx is down on ${status.node}: ${causeIn(turn.resultOf(SERVICE_LOG))}. I want to restart it.`,
      ssh(status.node, RESTART),
    );
  }

  const survey = turn.seen.find(({ name }) => name === 'execute-fleet-command');
  if (!survey) {
    const calls = {
      name: 'execute-fleet-command',
      arguments: { tag: 'web', commands: ['systemctl is-active nginx'] },
    };
    return say('Asking every web server whether nginx is running.', calls);
  }
  const [, broken] = /## Non-zero exit status on \d+ nodes?: ([^,\n]+)/.exec(survey.text) ?? [];
  if (broken) return inspect(broken);
  const allWell = survey.status === 'done' && !survey.text.includes('## No answer');
  return finish(
    turn,
    allWell
      ? 'nginx is running on every web server.'
      : 'Not every web server answered, so their state is unknown.',
  );
}

function confirm(turn: Turn, restart: Seen, node: string): LabReply {
  if (!['done', 'failed', 'unknown'].includes(restart.status)) {
    return finish(turn, `nginx is still down on ${node}: the restart was ${restart.status}.`);
  }
  const check = turn.resultOf(HEALTH_CHECK);
  if (!check) return say('Checking that it serves pages.', ssh(node, HEALTH_CHECK));
  const log = turn.resultOf(SERVICE_LOG);
  const history = log ? `nginx was down on ${node}: ${causeIn(log)}. ` : '';
  const verdict = check.text.includes('200 OK')
    ? `After a restart, ${node} answers 200 OK.`
    : `${node} still does not answer after a restart.`;
  return finish(turn, history + verdict);
}

/** An operator's iteration: follow up an alarm or the watch list, record what is found, propose the cure. */
function watch(turn: Turn): LabReply {
  const [, watched] = /Your watch list:\n<data>\n- (.+)/.exec(turn.prompt) ?? [];
  const [, alarmed] = /"alarms":\{"total":[1-9].*?"object":"([^"]+)"/.exec(turn.prompt) ?? [];
  const node = watched ?? alarmed;
  const rest = { nextRunSeconds: 3600, focus: '', watchList: [], onlyIfChanged: true };
  if (!node) return finish(turn, 'No alarm is active. Sleeping until something changes.', rest);

  const status = turn.resultOf(SERVICE_STATUS);
  if (!status) return inspect(node);
  // It looks less often as time goes on, so that a demo that is left open does not fill up with runs.
  const iteration = Number(/This is iteration (\d+)/.exec(turn.prompt)?.[1]);
  const keepWatching = {
    nextRunSeconds: Math.min(2 * iteration, 60),
    focus: `nginx on ${node}`,
    watchList: [node],
  };
  const recorded = turn.seen.some(({ name }) => name === 'record-observation');
  const observe = (severity: string, title: string, body: string): LabCall => ({
    name: 'record-observation',
    arguments: {
      object: node,
      severity,
      title,
      body: `${LABEL} ${body}`,
      evidence: turn.seen.map(({ citation }) => citation),
    },
  });

  if (isRunning(status)) {
    if (recorded) return finish(turn, `nginx on ${node} has recovered.`, rest);
    return say(
      'It is running again.',
      observe('normal', 'nginx has recovered', 'systemd reports it active.'),
    );
  }
  if (watched || recorded || status.status === 'error')
    return finish(turn, `nginx on ${node} is not known to be running.`, keepWatching);
  const finding = `nginx is down on ${node}: ${causeIn(turn.resultOf(SERVICE_LOG))}.`;
  return say(
    `${finding} A restart should bring it back.`,
    observe('major', 'nginx is down', finding),
    ssh(node, RESTART),
  );
}
