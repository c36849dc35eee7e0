import { Refusal } from '../../common/errors';
import { unlessAborted, withTimeout } from '../../common/waiting';
import { DeviceUnreachable } from '../errors';
import type { CommandResult, Job, JobOptions } from '../session';
import type { SshConnection } from './connection';
import { JobChannel, type JobEnding } from './job-channel';
import { findJobScript, followScript, NOT_RUNNING, startScript } from './job-scripts';
import { type Login, scriptRunner } from './login-shell';
import type { Askpass } from './sudo';

const JOB_NAME = 'nocturne-job';
/** How long a host may take to answer once a job is to be stopped or left. */
const ANSWER_MS = 10_000;

/** What a job needs of the session that it is reached through. */
export interface JobHost {
  connection: SshConnection;
  login: Login;
  askpass(): Askpass | undefined;
  /** Ends the processes that the script finds, and returns the exit status of that attempt. */
  stop(findScript: string): Promise<number | undefined>;
  /** Says that a channel was left open, so the connection must take no other command. */
  markUnclean(): void;
}

interface Attachment {
  channel: JobChannel;
  askpass: Askpass | undefined;
  /** Undefined when the job was cancelled before it ended. */
  ending: JobEnding | undefined;
}

/** A write that runs by itself on a Linux host, as seen through one connection. */
export class ExecJob implements Job {
  constructor(
    private readonly host: JobHost,
    private readonly name: string,
    private readonly options: JobOptions,
  ) {}

  async start(command: string): Promise<CommandResult | undefined> {
    const { login } = this.host;
    const { maxBytes, signal } = this.options;
    const askpass = this.host.askpass();
    const channel = new JobChannel(this.host.connection, maxBytes, askpass);
    channel.open(
      `exec ${scriptRunner(JOB_NAME)}`,
      startScript(this.name, channel.mark, { command, login, maxBytes, hasPassword: askpass !== undefined }),
    );
    const attachment = await this.watch(channel, askpass, signal);
    return attachment.ending?.kind === 'no-folder' ? undefined : this.conclude(attachment);
  }

  async follow(): Promise<CommandResult> {
    return this.conclude(await this.attach(this.options.signal));
  }

  private attach(until: AbortSignal): Promise<Attachment> {
    const askpass = this.host.askpass();
    const channel = new JobChannel(this.host.connection, this.options.maxBytes, askpass);
    channel.open(`exec ${scriptRunner(JOB_NAME)}`, followScript(this.name, channel.mark));
    return this.watch(channel, askpass, until);
  }

  private async watch(
    channel: JobChannel,
    askpass: Askpass | undefined,
    until: AbortSignal,
  ): Promise<Attachment> {
    const { leaving, onStart } = this.options;
    void channel.found.then(() => onStart?.(() => channel.outputSoFar()));
    let ending = await unlessAborted(channel.ended, until, leaving).catch(() => undefined);
    // A job that has not started yet can be neither stopped nor detached.
    ending ??= await withTimeout(
      ANSWER_MS,
      Promise.race([channel.ended, channel.found.then(() => undefined)]),
    );
    await askpass?.finish(ending?.kind === 'exit');
    if (ending?.kind !== 'exit') this.host.markUnclean();
    if (!ending && !until.aborted) leaving.throwIfAborted();
    return { channel, askpass, ending };
  }

  private async conclude(attachment: Attachment): Promise<CommandResult> {
    if (attachment.ending) return this.collect(attachment, false);
    const status = await this.host.stop(findJobScript(this.name));
    if (status !== 0 && status !== NOT_RUNNING)
      throw new Refusal(
        'unavailable',
        'It was cancelled, but could not be stopped. It may still be running.',
      );
    return this.collect(await this.attach(AbortSignal.timeout(ANSWER_MS)), status === 0);
  }

  private async collect(
    { channel, askpass, ending }: Attachment,
    wasStopped: boolean,
  ): Promise<CommandResult> {
    if (!ending || ending.kind === 'lost')
      throw new DeviceUnreachable(ending?.cause ?? 'The host did not answer');
    let result: CommandResult;
    if (wasStopped) {
      result = { ok: false, output: channel.outputSoFar(), truncated: false, cancelled: true };
    } else if (ending.kind === 'exit') {
      const printed = channel.finalOutput(ending.whole);
      result = { ...printed, ok: ending.status === 0, exitCode: ending.status };
      result = askpass?.explained(result) ?? result;
    } else {
      await channel.removeFolder();
      throw new Refusal(
        'not-found',
        ending.kind === 'killed'
          ? 'It is no longer running, and left no exit status. It was killed, or the host has restarted.'
          : 'The host has no record of it. It may never have started, or the record was lost.',
      );
    }
    await this.options.onResult?.(result);
    if (!(await channel.removeFolder())) this.host.markUnclean();
    return result;
  }
}
