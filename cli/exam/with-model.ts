import { setTimeout as sleep } from 'node:timers/promises';
import { nodeList, questionFor } from '../../lab/exam/question';
import type { Answer, Candidate } from '../../lab/exam/run';
import type { ApiClient } from '../client';
import { callHeading, formatRun, stepHeading } from '../views/run';
import { addNodes, readNodes, sendAlerts } from './estate';
import { startThrowaway } from './throwaway';

const HOW_TO_ANSWER = 'Give them as `causes` in finish-iteration, and an empty list if nothing is wrong.';
const LINUX_SIDE = "To use a router's Linux shell, start the command with `linux: `.";
const PLAIN_FUNCTIONS = ['execute-ssh-command', 'read-output'];

const SETTINGS = {
  // As an admin would allow them, so that testing a connection inside the network needs no approval.
  'SSH.AllowedHosts': ['10.0.0.0/8', '203.0.113.0/24', '*.corp.test', '*.example.test'],
  // Lookups are made from this machine, so they would ask the user's name servers about the exam's network.
  'AI.Disabled': ['lookups'],
  'AI.MaxOutageWait': 120,
};

export interface ModelOptions {
  plain: boolean;
  /** The configuration file, if the providers do not come from the environment. */
  config?: string;
  settings?: Record<string, unknown>;
}

async function plainSettings(client: ApiClient): Promise<Record<string, unknown>> {
  const { skills, functions } = await client.call('list-skills');
  const others = [
    ...skills.filter((skill) => !skill.functions.some((name) => PLAIN_FUNCTIONS.includes(name))),
    ...functions.filter(({ name, required }) => !required && !PLAIN_FUNCTIONS.includes(name)),
  ];
  return { 'AI.Briefing': false, 'AI.Disabled': others.map(({ name }) => name) };
}

/** Nobody is there to approve or to answer, so the exam declines until the task's first run has ended. */
async function runTask(client: ApiClient, prompt: string): Promise<Answer> {
  const { id } = await client.call('create-task', { prompt });
  for (; ; await sleep(500)) {
    const [run] = (await client.call('get-task', { id })).runs;
    // Rejecting the first call of a reply withdraws the approvals of the others.
    for (const id of run?.approvalIds.toSorted((a, b) => a - b).slice(0, 1) ?? [])
      await client.call('reject-call', {
        id,
        reason: 'Only reading is allowed. Find the cause without this.',
      });
    for (const id of run?.questionIds ?? []) await client.call('answer-question', { id, answer: null });
    if (!run?.endedAt) continue;
    // A provider that is down or refuses the key says nothing about its model, so the case is not scored.
    if (run.failure?.startsWith('provider-')) throw new Error(run.explanation ?? run.failure);

    const { requests, inputTokens, outputTokens } = (await client.call('get-usage')).total;
    return {
      causes: run.causes,
      failure: run.causes ? undefined : (run.failure ?? 'no-finding'),
      modelCalls: requests,
      inputTokens,
      outputTokens,
      transcript: await transcriptOf(client, run.id),
    };
  }
}

async function transcriptOf(client: ApiClient, rootId: number): Promise<string> {
  const parts: string[] = [];
  for (const { id } of (await client.list('list-runs', { rootId })).reverse()) {
    const run = await client.call('get-run', { id });
    for (const step of run.steps) {
      parts.push(`## ${stepHeading(step)}\n${step.text}`);
      for (const call of step.calls) parts.push(`${callHeading(call)}\n${call.result ?? call.status}`);
    }
    parts.push(formatRun(run));
  }
  return parts.join('\n\n');
}

/** Nocturne with a model. Each case has a new Nocturne, so that no run can read about an earlier case. */
export function withModel({ plain, config, settings }: ModelOptions): Candidate {
  return {
    usesModel: true,
    async begin(network) {
      const { client, stop } = await startThrowaway(process.env, config);
      return {
        async learn() {
          const all = { ...SETTINGS, ...(plain && (await plainSettings(client))), ...settings };
          for (const [name, value] of Object.entries(all))
            await client.call('change-setting', { name, value });
          await addNodes(client, network);
          if (!plain) await readNodes(client, network);
        },
        async diagnose(alerts) {
          await sendAlerts(client, alerts);
          const question = `${questionFor(alerts)} ${HOW_TO_ANSWER}`;
          return runTask(
            client,
            plain ? `${question}\n\n${nodeList(network.devices)}\n${LINUX_SIDE}` : question,
          );
        },
        end: stop,
      };
    },
    close: async () => {},
  };
}
