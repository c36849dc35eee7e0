import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, Refusal } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import { withDeadline } from '../../core/common/waiting';
import { CommandInterrupted, DeviceUnreachable, ShuttingDown } from '../../core/devices';
import { type HostTimerReading, parseTimerStatus } from '../../core/devices/ssh/host-timer';
import type { SendResult } from '../../engine/gate/operation';
import { keepNodeSecrets, unifiedDiff, withoutTimestamps } from '../inventory';
import type { ChangeJob } from './job';
import type { ChangeTarget } from './records';

const READ_MS = 90_000;
const MAX_BYTES = 16 * 1024 * 1024;
const PAUSE_MS = 1500;
const ATTEMPTS = 3;

/** The node did not do what was asked. Any other error is Nocturne's own, and makes the step run again. */
export class NodeError extends Error {
  override readonly name = 'NodeError';

  constructor(
    message: string,
    readonly retryable = false,
  ) {
    super(message);
  }
}

/** Rethrows any error that the node did not cause. `limit` is the signal that set the work's deadline. */
export function asNodeError({ services }: ChangeJob, error: unknown, limit?: AbortSignal): NodeError {
  services.signal.throwIfAborted();
  if (error instanceof NodeError) return error;
  if (error instanceof Refusal) return new NodeError(error.message);
  if (error instanceof DeviceUnreachable || error instanceof CommandInterrupted)
    return new NodeError(error.message, true);
  if (limit?.aborted && !(error instanceof ShuttingDown)) return new NodeError(messageOf(error), true);
  throw error;
}

export function pause({ services }: ChangeJob): Promise<void> {
  return sleep(PAUSE_MS, undefined, { signal: services.signal });
}

/** Use this only for work that is safe to repeat. */
export async function withRetries<Result>(job: ChangeJob, work: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof NodeError && error.retryable) || attempt === ATTEMPTS) throw error;
      await pause(job);
    }
  }
}

export interface ReadOptions {
  fresh?: boolean;
  stdoutOnly?: boolean;
  /** By default the node that is changed. */
  target?: ChangeTarget;
}

/** Returns redacted output. Incomplete output counts as a failure, because the missing part could contain anything. */
export async function readFromNode(
  job: ChangeJob,
  command: string,
  { target = job.node.target, ...options }: ReadOptions = {},
): Promise<SendResult> {
  const { devices, redact } = job.services;
  const signal = withDeadline(job.services.signal, READ_MS);
  const { ok, output, exitCode, truncated, stopped } = await devices
    .run(target.id, command, { ...options, signal, maxBytes: MAX_BYTES })
    .catch((error: unknown) => Promise.reject(asNodeError(job, error, signal)));
  await keepNodeSecrets(job.services, target, command, output);
  const text = await redact(output, target.platform);
  return truncated || stopped ? { ok: false, text } : { ok, text, exitCode };
}

/** Returns undefined if the platform has no configuration to read. */
export async function readConfiguration(job: ChangeJob): Promise<string | undefined> {
  const { snapshot } = job.procedure;
  if (!snapshot) return undefined;
  const { ok, text } = await readFromNode(job, snapshot.command);
  const [whole] = ok ? snapshot.parse(text) : [];
  if (whole === undefined) throw new NodeError(`The configuration could not be read: ${shorten(text, 200)}`);
  return withoutTimestamps(whole);
}

export interface TimerReading {
  pending: boolean;
  onHost?: HostTimerReading;
}

/** Some devices report "no timer" as an error, so only the text is checked, not the status. */
export async function readTimer(job: ChangeJob): Promise<TimerReading> {
  const { timer } = job.procedure;
  if (!timer) return { pending: false };
  const { text } = await readFromNode(job, timer.status.command);
  const pending = timer.status.pending.test(text);
  if (pending || timer.status.idle.test(text))
    return { pending, onHost: timer.onHost && parseTimerStatus(text) };
  const asked = timer.onHost ? 'The host' : `"${timer.status.command}"`;
  throw new NodeError(`${asked} does not say whether a rollback is pending: ${shorten(text, 200)}`);
}

export async function isTimerPending(job: ChangeJob): Promise<boolean> {
  return (await readTimer(job)).pending;
}

export async function diffFromBefore(
  { snapshots }: ChangeJob,
  text: string | undefined,
): Promise<string | undefined> {
  const { before } = snapshots;
  if (before === undefined || text === undefined) return undefined;
  if (before === text) return '';
  const diff = await unifiedDiff({ label: 'before', text: before }, { label: 'after', text });
  return diff ?? 'Too many lines differ to show.';
}
