import { setTimeout as sleep } from 'node:timers/promises';
import { withDeadline } from '../../core/common/waiting';
import { QUESTION, QUIET_MS } from '../../core/devices/terminal/patterns';
import { MAX_TAIL } from '../../core/devices/terminal/screen';
import { definitionOf, isInteractive } from '../../core/platforms';
import type { Cli } from '../../core/platforms/types/cli';
import type { Pane } from './pane';
import { positionKey } from './position';
import { type Redact, redactRows } from './redacted';
import type { TerminalAnswer, TypeRequest } from './requests';
import { CTRL_U } from './typed-line';

const POLL_MS = 20;
const ECHO_MS = 5000;

export interface Typing {
  pane: Pane;
  redact: Redact;
  signal: AbortSignal;
  /** False once the call has been cancelled. */
  isWanted(): Promise<boolean>;
}

interface Stop {
  outcome: 'failed' | 'unfinished';
  why: string;
}

const failed = (why: string): Stop => ({ outcome: 'failed', why });

/** Types each line at an idle prompt. Stops at the first line that fails or does not return to a prompt. */
export async function typeLines(typing: Typing, { lines, place }: TypeRequest): Promise<TerminalAnswer> {
  const { pane, redact } = typing;
  const objection = await whyCannotType(typing, place);
  if (objection) return { outcome: 'failed', text: `Nothing was typed. ${objection}` };

  const start = pane.mirror.markRow();
  let stop: Stop | undefined;
  for (const [index, line] of lines.entries()) {
    stop = await typeLine(typing, line);
    const left = lines.length - index - 1;
    if (left > 0 && !stop) stop = await whyCannotContinue(typing);
    if (left > 0 && stop) stop.why += ` The lines after line ${index + 1} were not typed.`;
    if (stop) break;
  }
  const first = pane.mirror.isFullScreen ? 0 : (start?.line ?? 0);
  start?.dispose();
  const shown = await redactRows(pane.mirror.lines(), first, Number.POSITIVE_INFINITY, redact);
  return stop ? { outcome: stop.outcome, text: `${shown}\n[${stop.why}]` } : { outcome: 'done', text: shown };
}

/** The gate used a stored state that may be slightly out of date, so this is the final check. */
async function whyCannotType(
  { pane, redact, signal, isWanted }: Typing,
  place: string,
): Promise<string | undefined> {
  await until(() => pane.quietMs >= QUIET_MS.brief, withDeadline(signal, QUIET_MS.doubtful));
  const before = pane.position.standing();
  if ('busy' in before) return before.busy;
  const isCleared = positionKey({ ...before, prompt: await redact(before.prompt) }) === place;
  if (!(await isWanted()) || signal.aborted) return 'The call was cancelled, or its time ran out.';
  const now = pane.position.standing();
  const isStill =
    'prompt' in now && positionKey(now) === positionKey(before) && pane.quietMs >= QUIET_MS.brief;
  return isCleared && isStill ? undefined : 'The terminal has been used since this call was cleared.';
}

async function whyCannotContinue({ pane, signal, isWanted }: Typing): Promise<Stop | undefined> {
  if (!(await isWanted()) || signal.aborted) return failed('The call was cancelled, or its time ran out.');
  return pane.isInterrupted ? failed('Its user pressed a key.') : undefined;
}

async function typeLine({ pane, signal }: Typing, line: string): Promise<Stop | undefined> {
  const { mirror, position } = pane;
  const start = mirror.markRow();
  const shown = (): string[] => mirror.lines(start?.line).map(({ text }) => text);
  try {
    const prompt = mirror.cursorLine().text;
    const expected = withoutSpaces(prompt + line);
    // Press Enter only after an exact echo. A password prompt or a partly typed line does not echo exactly.
    const echoed = await pane.alone(async (type) => {
      type(line);
      const seen = await until(
        () => withoutSpaces(shown().join('')) === expected,
        withDeadline(signal, ECHO_MS),
      );
      if (seen) pane.secretOutput.entering(`${prompt} ${line}`);
      type(seen ? '\r' : CTRL_U);
      return seen;
    });
    if (!echoed) return failed('The line did not show as it was typed, so it was erased and not entered.');

    const isIdle = (): boolean => pane.quietMs >= QUIET_MS.brief && 'prompt' in position.standing();
    await until(() => isIdle() || waitsForPerson(pane), signal);
    if (!isIdle()) {
      return {
        outcome: 'unfinished',
        why: 'It was entered, and is not back at an idle prompt. It is left to its user.',
      };
    }
    const refused = shown().some((text) => cliOf(pane)?.error.test(text.slice(0, MAX_TAIL)));
    return refused ? failed('The device refused the line.') : undefined;
  } finally {
    start?.dispose();
  }
}

function waitsForPerson(pane: Pane): boolean {
  if (pane.mirror.isFullScreen) return pane.quietMs >= QUIET_MS.likely;
  if (pane.quietMs < QUIET_MS.likely) return false;
  const tail = pane.mirror.cursorLine().text.slice(-MAX_TAIL);
  return QUESTION.test(tail) || /password.*:$/i.test(tail) || (cliOf(pane)?.pager.test(tail) ?? false);
}

function cliOf({ platform }: Pane): Cli | undefined {
  return platform && isInteractive(platform) ? definitionOf(platform).cli : undefined;
}

/** A line editor pads and drops spaces where a line wraps. */
function withoutSpaces(text: string): string {
  return text.replaceAll(' ', '');
}

/** False if the signal aborted first. */
async function until(holds: () => boolean, signal: AbortSignal): Promise<boolean> {
  while (!signal.aborted) {
    if (holds()) return true;
    await sleep(POLL_MS);
  }
  return false;
}
