import type { SFTPWrapper } from 'ssh2';
import type { Platform } from '../platforms';

/** How long a command that would never end, such as `ping` with no count, may run. */
export const STOP_ENDLESS_AFTER_MS = 5000;

export interface CommandResult {
  ok: boolean;
  /** Not redacted. On Linux, standard output and standard error together. */
  output: string;
  /** Only Linux reports an exit code. There is none if a signal ended the command. */
  exitCode?: number;
  truncated: boolean;
  /** It would never have ended, so it was stopped. That is no failure, but the output is only a sample. */
  stopped?: boolean;
  /** A write that a person cancelled, and that is known to have stopped. */
  cancelled?: boolean;
  /** What the device asked. It was not answered. */
  question?: string;
}

export interface SendOptions {
  signal: AbortSignal;
  /** A write has no timeout. */
  timeoutMs?: number;
  maxBytes: number;
  /** The command changes something, so it runs to its end however much it prints. */
  write: boolean;
  /** On Linux, leaves standard error out of a read's output. */
  stdoutOnly?: boolean;
  /**
   * Called between the lines typed at a terminal. If it throws, the session is closed and nothing more is
   * typed.
   */
  betweenLines?: () => Promise<void>;
  /** Gets a function that returns the whole lines printed so far, not redacted. */
  onStart?: (outputSoFar: () => string) => void;
}

export interface JobOptions extends Pick<SendOptions, 'maxBytes' | 'onStart'> {
  /** Stops the job. */
  signal: AbortSignal;
  /** Stops following the job, and leaves it running. */
  leaving: AbortSignal;
  /** Stores the result. The host keeps its own record until this has resolved. */
  onResult?: (result: CommandResult) => Promise<void>;
}

/**
 * A write that runs by itself on a Linux host. Both methods throw `DeviceUnreachable` when the connection is lost,
 * and a `Refusal` when the host cannot say how the job ended.
 */
export interface Job {
  /** Returns undefined, without starting anything, if the job's folder cannot be created on the host. */
  start(command: string): Promise<CommandResult | undefined>;
  follow(): Promise<CommandResult>;
}

export interface Privilege {
  /** Enable mode on a network device; root or sudo on Linux. */
  privileged: boolean;
  problem?: string;
}

/** A login on one node, which runs one command at a time. */
export interface DeviceSession {
  /** The node's own, or the one detected. */
  readonly platform: Platform;
  /** Still connected, and in the state that it had after login. */
  readonly reusable: boolean;
  checkPrivilege(signal: AbortSignal): Promise<Privilege>;
  run(command: string, options: SendOptions): Promise<CommandResult>;
  /** Only Linux has jobs, and not for a restricted login. This sends nothing of the command. */
  job?(name: string, command: string, options: JobOptions, signal: AbortSignal): Promise<Job | undefined>;
  /** Only Linux sessions support SFTP. */
  openSftp?(): Promise<SFTPWrapper>;
  close(): Promise<void>;
}
