import { pluralize, shorten } from '../../core/common/text';
import { isSuccessful } from '../gate/calls';
import type { Evidence } from './evidence';
import { FINISH, report } from './report';
import type { Run, RunFailure } from './runs';
import { type Answer, type Reply, type Step, SYSTEM_AUTHOR } from './transcript';

export type RunEnding =
  /**
   * Without `evidence`, all citable calls of the run count, because a script reports only what its calls
   * returned.
   */
  | ({ state: 'completed'; evidence?: Evidence[]; uncited?: boolean } & Answer)
  | { state: 'failed'; explanation: string; failure: RunFailure }
  | { state: 'cancelled'; explanation: string };

/** The run ends, calls the model again (perhaps with a notice), or asks its user whether to continue. */
export type RunDecision =
  RunEnding | { state: 'running'; notice?: string; answer?: Answer } | { state: 'asking'; question: string };

export function failedEnding(failure: RunFailure, explanation: string): RunEnding {
  return { state: 'failed', failure, explanation };
}

const WARN_AFTER_REPEATS = 2;
const FAIL_AFTER_REPEATS = 4;

const STOPPED_BY_USER: RunEnding = {
  state: 'completed',
  explanation: 'Stopped without an answer, because the user did not choose to continue.',
  evidence: [],
};

/** Decides what follows a run's own steps, once none of its calls is open. */
export function decideNextStep(run: Run, steps: Step[], functions: string[]): RunDecision {
  const { kind, ancestors, limits } = run;
  const last = steps.at(-1);
  const attended = kind === 'chat' && ancestors.length === 0;
  const replies = countedReplies(steps);
  let verdict: RunDecision = { state: 'running' };
  if (last?.kind === 'reply' && attended && last.provider === SYSTEM_AUTHOR) {
    if (!last.calls.every(({ answer }) => answer === 'yes')) return STOPPED_BY_USER;
  } else if (last?.kind === 'reply') {
    verdict =
      last.calls.length > 0
        ? decideAfterCalls(last, replies)
        : decideAfterText(last, replies.at(-2), functions);
  }
  if (verdict.state !== 'running') return verdict;

  const overTime = timeLeftMs(run, steps) <= 0;
  if (attended && (overTime || replies.length >= limits.iterations)) {
    const question = overTime
      ? `There is no answer yet after ${pluralize(limits.seconds, 'second')}. Continue?`
      : `There is no answer yet after ${pluralize(replies.length, 'step')}. Continue?`;
    return { state: 'asking', question };
  }
  if (overTime)
    return failedEnding(
      'time-limit',
      `No answer within the limit of ${pluralize(limits.seconds, 'second')}.`,
    );
  if (last?.kind !== 'reply') return verdict;
  if (replies.length > limits.iterations) {
    return failedEnding(
      'iteration-limit',
      `No answer after the limit of ${pluralize(limits.iterations, 'iteration')}.`,
    );
  }
  const notice = 'That was your last iteration. Make no more calls; say what you know and what is left open.';
  return replies.length === limits.iterations ? { state: 'running', notice } : verdict;
}

function decideAfterCalls(last: Reply, replies: Reply[]): RunDecision {
  const finish = last.calls.findLast(({ name, status }) => name === FINISH && status === 'done');
  if (finish) {
    if (!last.calls.every(({ status }) => isSuccessful(status))) {
      return {
        state: 'running',
        notice: `Not finished: another call in that reply did not succeed. Take its result into account, then call ${FINISH} again.`,
      };
    }
    const parsed = report.parse(finish.arguments);
    return { state: 'completed', explanation: parsed.explanation, report: parsed };
  }

  const repeats = repliesWithoutProgress(replies);
  if (repeats >= FAIL_AFTER_REPEATS) {
    const [call] = last.calls;
    return failedEnding(
      'no-progress',
      `The model kept calling ${call?.name} with the same result: ${shorten(call?.result ?? '', 300)}`,
    );
  }
  const notice =
    'You are repeating calls and getting the same results. Try something else, or finish with what you know.';
  return { state: 'running', notice: repeats === WARN_AFTER_REPEATS ? notice : undefined };
}

/** How many of the latest replies learned nothing: every call, with its result, had been seen before. */
function repliesWithoutProgress(replies: Reply[]): number {
  const seen = new Set<string | null>();
  let streak = 0;
  for (const { calls } of replies) {
    streak = calls.every(({ digest }) => seen.has(digest)) ? streak + 1 : 0;
    for (const { digest } of calls) seen.add(digest);
  }
  return streak;
}

interface Flaw {
  matches(reply: Reply, functions: string[]): boolean;
  notice: string;
  explanation: string;
}

const CALL_MARKUP = /<tool_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>/;

/**
 * Detects a tool call written as text: chat template markup, or JSON with a name and arguments that is the
 * whole reply or names one of our functions.
 */
function isWrittenCall({ text }: Reply, functions: string[]): boolean {
  if (CALL_MARKUP.test(text)) return true;
  const [, name] = /"(?:name|function|tool)" ?: ?"([\w.-]{1,64})"/.exec(text) ?? [];
  if (!name || !/"(arguments|parameters|args|input)" ?:/.test(text)) return false;
  return functions.includes(name.replaceAll('_', '-')) || /^(```\w*\s)?[[{]/.test(text.trim());
}

/** Replies that look like an answer but are not. The model is warned once, and the run fails on a repeat. */
const FLAWS: Flaw[] = [
  {
    matches: ({ stop }) => stop === 'length',
    notice: 'Your reply was cut off at the output limit. Say it again, more briefly.',
    explanation: "The model's replies are cut off at its output limit.",
  },
  {
    matches: ({ text }) => text.trim() === '',
    notice: 'Your reply was empty. Call a function, or give your answer.',
    explanation: 'The model gave empty replies.',
  },
  {
    matches: isWrittenCall,
    notice: 'You wrote a function call as text, so nothing ran. Make a real tool call.',
    explanation:
      'The model cannot use tools: it writes its calls as text. `nocturne doctor` names the usual cause.',
  },
];

function decideAfterText(last: Reply, previous: Reply | undefined, functions: string[]): RunDecision {
  if (last.stop === 'refusal')
    return failedEnding('bad-reply', `The model declined to answer. ${last.text}`.trim());
  if (last.stop === 'paused') return { state: 'running', notice: 'Go on.' };

  const flaw = FLAWS.find(({ matches }) => matches(last, functions));
  if (!flaw) return { state: 'completed', explanation: last.text.trim() };
  const warnedBefore = previous?.calls.length === 0 && flaw.matches(previous, functions);
  return warnedBefore
    ? failedEnding('bad-reply', flaw.explanation)
    : { state: 'running', notice: flaw.notice };
}

/** The replies that count against the limits. The count restarts when a chat's user chooses to continue. */
function countedReplies(steps: Step[]): Reply[] {
  const all = steps.filter((step) => step.kind === 'reply');
  return all.slice(all.findLastIndex(({ provider }) => provider === SYSTEM_AUTHOR) + 1);
}

/**
 * `steps` are the run's own. Writes do not count, so that a run can still check the result of a long write.
 */
export function timeLeftMs({ limits, lostMs }: Run, steps: Step[]): number {
  return countedReplies(steps).reduce(
    (left, { durationMs, calls }) =>
      left -
      durationMs -
      Math.max(0, ...calls.map(({ effect, durationMs }) => (effect === 'write' ? 0 : durationMs))),
    limits.seconds * 1000 - lostMs,
  );
}
