import { messageOf, Refusal } from '../common/errors';
import { sleepUnlessAborted, withDeadline } from '../common/waiting';
import { CommandInterrupted, DeviceUnreachable } from './errors';
import type { Loan } from './pool';
import type { CommandResult, JobOptions } from './session';

/** Long enough for a server to restart. */
const UNREACHABLE_FOR_MS = 15 * 60_000;
const FIRST_PAUSE_MS = 500;
const MAX_PAUSE_MS = 15_000;
const LAST_LOGIN_MS = 30_000;

/**
 * Follows a job to its end, over as many connections as that takes. It never starts one.
 * Throws `CommandInterrupted` when the outcome cannot be learned.
 */
export async function reattach(
  logIn: (signal: AbortSignal) => Promise<Loan>,
  job: { name: string; command: string },
  options: JobOptions,
): Promise<CommandResult> {
  const { signal, leaving } = options;
  const interrupted = AbortSignal.any([signal, leaving]);
  let lastSeenAt = Date.now();
  let wasFound = false;
  const onStart: JobOptions['onStart'] = (outputSoFar) => {
    wasFound = true;
    options.onStart?.(outputSoFar);
  };

  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
    // A cancelled job gets one more login, in order to stop it.
    const isLastTry = signal.aborted || Date.now() - lastSeenAt > UNREACHABLE_FOR_MS;
    const connecting = isLastTry ? withDeadline(leaving, LAST_LOGIN_MS) : interrupted;
    let loan: Loan | undefined;
    try {
      loan = await logIn(connecting);
      const found = await loan.session.job?.(job.name, job.command, { ...options, onStart }, connecting);
      if (!found)
        throw new Refusal('invalid', 'The login or the platform has changed. It may still be running.');
      return await found.follow();
    } catch (error) {
      leaving.throwIfAborted();
      const mayPass = isConnectionTrouble(error) || error === connecting.reason;
      if (!mayPass && !(error instanceof Refusal)) throw error;
      if (!mayPass || isLastTry) throw outcomeUnknown(error, mayPass);
    } finally {
      await loan?.giveBack();
    }
    if (wasFound) [lastSeenAt, wasFound] = [Date.now(), false];
    await sleepUnlessAborted(pauseMs, interrupted);
  }
}

export function isConnectionTrouble(error: unknown): boolean {
  return error instanceof DeviceUnreachable || error instanceof CommandInterrupted;
}

export function outcomeUnknown(error: unknown, mayStillRun = false): CommandInterrupted {
  const message = `The end of the command was not seen. ${messageOf(error)}`;
  return new CommandInterrupted('lost', mayStillRun ? `${message}\nIt may still be running.` : message, '');
}
