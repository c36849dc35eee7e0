import { promisify } from 'node:util';
import type { SFTPWrapper } from 'ssh2';
import { messageOf, Refusal } from '../../common/errors';
import { unlessAborted } from '../../common/waiting';
import { endlessPrograms } from '../../platforms/linux/endless';
import { ShuttingDown } from '../errors';
import { LockoutGuard } from '../lockout-guard';
import type { SshRoute } from '../routes';
import type { CommandResult, DeviceSession, Job, JobOptions, Privilege, SendOptions } from '../session';
import type { Store } from '../store';
import type { SshConnection } from './connection';
import { type ExecOptions, Execution } from './exec';
import { ExecJob } from './job';
import {
  encoded,
  findLogin,
  forgetLogin,
  isPlain,
  type Login,
  RUN_FIRST_LINE,
  requestFor,
} from './login-shell';
import type { Secrets } from './secrets';
import { type Stopping, stopCommand } from './stop';
import { Askpass, mentionsSudo, SUDO_WITH_TERMINAL, withAskpass } from './sudo';

const STOP_MS = 20_000;
const CHECK_MS = 30_000;
/** For Nocturne's own short commands. */
const SMALL_READ = { maxBytes: 65_536, write: false };

/** A Linux host. Each command gets a channel of its own, so nothing carries over from one to the next. */
export class ExecSession implements DeviceSession {
  readonly platform = 'linux';
  private clean = true;

  constructor(
    private readonly store: Store,
    private readonly route: SshRoute,
    private readonly connection: SshConnection,
    private readonly secrets: Secrets,
  ) {}

  get reusable(): boolean {
    return !this.connection.lost.aborted && this.clean;
  }

  async run(command: string, options: SendOptions): Promise<CommandResult> {
    const login =
      isPlain(command) && !options.write ? undefined : await this.loginFor(command, options.signal);
    const endless = options.write ? [] : endlessPrograms(command);
    return this.execute(command, login, { ...options, endless: endless.length > 0 }, async () => {
      // A write keeps running: nobody cancelled it, and half a change is worse than a whole one.
      if (options.write && options.signal.reason instanceof ShuttingDown) return false;
      return (await this.stop(command, login, { endless })) === 0;
    });
  }

  async job(
    name: string,
    command: string,
    options: JobOptions,
    signal: AbortSignal,
  ): Promise<Job | undefined> {
    const login = await this.loginFor(command, signal);
    if (login.shell === 'restricted') return undefined;
    const host = {
      connection: this.connection,
      login,
      askpass: () => this.askpassFor(command),
      stop: (findScript: string) => this.stop(command, login, { findScript }),
      markUnclean: () => {
        this.clean = false;
      },
    };
    return new ExecJob(host, name, options);
  }

  async checkPrivilege(signal: AbortSignal): Promise<Privilege> {
    forgetLogin(this.route);
    const ask = (command: string): Promise<CommandResult> =>
      this.run(command, { ...SMALL_READ, signal, timeoutMs: CHECK_MS });
    const identity = await ask('uname -s && id -u');
    const [system, userId] = identity.output.trim().split('\n').slice(-2);
    if (system !== 'Linux') {
      throw new Refusal(
        'invalid',
        `${this.route.name} does not answer as Linux does. Check the node's platform.`,
      );
    }
    if (userId === '0') return { privileged: true };
    // Listing runs nothing, so it raises no alarm for an account that may use only some commands.
    const { ok, output } = await ask('sudo -l');
    return ok ? { privileged: true } : { privileged: false, problem: output.trim() };
  }

  openSftp(): Promise<SFTPWrapper> {
    const { client, lost } = this.connection;
    const opening = promisify(client.sftp.bind(client))().catch((error: unknown) => {
      if (!messageOf(error).startsWith('Unable to start subsystem')) throw error;
      throw new Refusal('unavailable', "The node's SSH server does not offer SFTP, which files need");
    });
    return unlessAborted(opening, lost);
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  private async loginFor(command: string, signal: AbortSignal): Promise<Login> {
    const usesSudo = mentionsSudo(command);
    const login = await findLogin(this.route, usesSudo, async (request, input) => {
      const execution = new Execution(this.connection, { ...SMALL_READ, signal, timeoutMs: CHECK_MS, input });
      const { output } = await execution
        .run(request, async () => false)
        .finally(() => {
          this.clean &&= execution.clean;
        });
      return output;
    });
    return usesSudo ? login : { shell: login.shell };
  }

  /** Returns the exit status of the stop script, which is 0 once the processes are gone. */
  private async stop(
    command: string,
    login: Login | undefined,
    what: Pick<Stopping, 'endless' | 'findScript'>,
  ): Promise<number | undefined> {
    const options = { ...SMALL_READ, signal: new AbortController().signal, timeoutMs: STOP_MS };
    const stopping = {
      ...what,
      usedSudo: mentionsSudo(command),
      sudoNeedsTerminal: login?.sudoNeedsTerminal,
    };
    try {
      const shell = login ?? (await this.loginFor(command, options.signal));
      return (await this.execute(stopCommand(stopping), shell, options, async () => false)).exitCode;
    } catch {
      return undefined;
    }
  }

  private async execute(
    command: string,
    login: Login | undefined,
    options: ExecOptions,
    stop: () => Promise<boolean>,
  ): Promise<CommandResult> {
    const askpass = this.askpassFor(command);
    const script = login?.sudoNeedsTerminal ? SUDO_WITH_TERMINAL + command : command;
    const wrapped = askpass ? withAskpass(script, options.stdoutOnly) : script;
    // A write may hold a secret, and `ps` shows a request. A restricted login takes nothing but a request.
    const input = options.write && login?.shell !== 'restricted' ? `${encoded(wrapped)}\n` : undefined;
    const execution = new Execution(this.connection, { ...options, input }, askpass);
    try {
      const result = await execution.run(requestFor(login, input ? RUN_FIRST_LINE : wrapped), async () => {
        // Stopping may need sudo too, and must not wait for this command's trial.
        await askpass?.finish(false);
        return stop();
      });
      return askpass && !options.stdoutOnly ? askpass.explained(result) : result;
    } finally {
      this.clean &&= execution.clean;
      await askpass?.finish(execution.clean);
    }
  }

  private askpassFor(command: string): Askpass | undefined {
    const { account, enablePassword, password } = this.secrets;
    const secret = enablePassword ?? password;
    if (secret === undefined || !mentionsSudo(command)) return undefined;
    return new Askpass(secret, () =>
      LockoutGuard.begin(this.store, { route: this.route, account, stage: 'sudo' }),
    );
  }
}
