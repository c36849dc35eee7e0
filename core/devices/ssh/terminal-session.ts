import type { ClientChannel } from 'ssh2';
import { messageOf, Refusal } from '../../common/errors';
import { storable } from '../../common/text';
import type { Platform } from '../../platforms';
import { CommandInterrupted, DeviceUnreachable, EnableFailed, LoginRefused } from '../errors';
import { LockoutGuard } from '../lockout-guard';
import type { SshRoute } from '../routes';
import type { CommandResult, DeviceSession, Privilege, SendOptions } from '../session';
import type { Store } from '../store';
import { Terminal, TerminalError, UnknownPrompt } from '../terminal';
import type { SshConnection } from './connection';
import type { Secrets } from './secrets';

/** A network device's command line, on a connection's one shell channel. */
export class TerminalSession implements DeviceSession {
  readonly platform: Platform;

  constructor(
    private readonly connection: SshConnection,
    private readonly terminal: Terminal,
  ) {
    this.platform = terminal.platform;
  }

  get reusable(): boolean {
    return !this.connection.lost.aborted && this.terminal.reusable;
  }

  async checkPrivilege(): Promise<Privilege> {
    if (this.terminal.privileged) return { privileged: true };
    return { privileged: false, problem: 'The login is not in enable mode, and no enablePassword is stored' };
  }

  async run(command: string, options: SendOptions): Promise<CommandResult> {
    try {
      const result = await this.terminal.run(command, options);
      return { ...result, output: storable(result.output) };
    } catch (error) {
      if (!(error instanceof TerminalError)) throw error;
      const output = storable(error.partialOutput);
      if (error.reason !== 'closed') throw new CommandInterrupted(error.reason, error.message, output);
      throw new CommandInterrupted(output === '' ? 'unanswered' : 'lost', error.message, output);
    }
  }

  async close(): Promise<void> {
    await this.terminal.close();
    return this.connection.close();
  }
}

export async function openTerminal(
  store: Store,
  route: SshRoute,
  channel: ClientChannel,
  { account, password, enablePassword }: Secrets,
  signal: AbortSignal,
): Promise<Terminal> {
  const { name, platform, consoleServer, credential } = route;
  channel.stderr.resume();

  let reachedEnable = false;
  let guard: LockoutGuard | undefined;
  const beforeEnablePassword = async (deadline: AbortSignal): Promise<void> => {
    reachedEnable = true;
    guard = await LockoutGuard.begin(store, { route, account, stage: 'enable' });
    await guard.awaitTurn(deadline);
  };
  const access = { platform, consoleServer, username: credential.username, password, enablePassword, signal };
  try {
    const terminal = await Terminal.open(channel, { ...access, beforeEnablePassword });
    await guard?.end('accepted');
    return terminal;
  } catch (error) {
    const enableRefused = error instanceof Refusal && error.kind === 'forbidden';
    await guard?.end(enableRefused ? 'refused' : 'unknown');
    signal.throwIfAborted();
    const message = `${name}: ${messageOf(error)}`;
    if (!(error instanceof Refusal)) throw new DeviceUnreachable(message);
    if (error instanceof UnknownPrompt) throw new UnknownPrompt(message);
    if (enableRefused || reachedEnable) throw new EnableFailed(message);
    throw error.kind === 'unauthenticated' ? new LoginRefused(message) : new Refusal(error.kind, message);
  }
}
