import { Refusal } from '../../common/errors';
import { isInteractive } from '../../platforms';
import { CommandInterrupted, NoLinuxShell } from '../errors';
import { routeIdentity, type SshRoute } from '../routes';
import type { DeviceSession } from '../session';
import type { Store } from '../store';
import { UnknownPrompt } from '../terminal';
import type { Dialer } from './dialer';
import { ExecSession } from './exec-session';
import { openTerminal, TerminalSession } from './terminal-session';

const SHELL_TEST_MS = 30_000;
const REMEMBER_MS = 3_600_000;
/** Until when each route is known to have no shell, so that it does not cost a login each time. */
const withoutShell = new Map<string, number>();

/** Logs in. A node without a platform is recognised at a terminal, even if it turns out to be Linux. */
export function openSession(
  store: Store,
  dialer: Dialer,
  route: SshRoute,
  signal: AbortSignal,
): Promise<DeviceSession> {
  if (route.linuxShell) return openLinuxShell(store, dialer, route, signal);
  return dialer.dial<DeviceSession>(route, signal, async (connection, secrets) => {
    const linux = new ExecSession(store, route, connection, secrets);
    if (route.platform !== 'linux') {
      try {
        const terminal = await openTerminal(store, route, await connection.shell(signal), secrets, signal);
        if (isInteractive(terminal.platform)) return new TerminalSession(connection, terminal);
        await terminal.close();
      } catch (error) {
        // A Linux shell can have any prompt, so an unknown prompt may still be Linux.
        const mayBeLinux = error instanceof UnknownPrompt && route.platform === null && !route.consoleServer;
        if (!mayBeLinux || !(await answersAsLinux(linux, signal))) throw error;
      }
    }
    // An exec request would run on the console server itself.
    if (route.consoleServer) {
      throw new Refusal('invalid', `${route.name}: Linux cannot be reached through a console port`);
    }
    return linux;
  });
}

/** Every session is tested first, because a login whose shell is vtysh would take bash text as its own commands. */
async function openLinuxShell(
  store: Store,
  dialer: Dialer,
  route: SshRoute,
  signal: AbortSignal,
): Promise<DeviceSession> {
  const identity = routeIdentity(route);
  if (route.consoleServer || (withoutShell.get(identity) ?? 0) > Date.now())
    throw new NoLinuxShell(route.name);
  const session = await dialer.dial(
    route,
    signal,
    async (connection, secrets) => new ExecSession(store, route, connection, secrets),
  );
  try {
    if (await isLinux(session, signal, SHELL_TEST_MS)) return session;
    withoutShell.set(identity, Date.now() + REMEMBER_MS);
    throw new NoLinuxShell(route.name);
  } catch (error) {
    await session.close();
    // The server refuses exec requests.
    throw error instanceof CommandInterrupted && error.kind === 'unanswered'
      ? new NoLinuxShell(route.name)
      : error;
  }
}

async function answersAsLinux(session: ExecSession, signal: AbortSignal): Promise<boolean> {
  // A network device may refuse the request, or hang up.
  return (await isLinux(session, signal, 5000).catch(() => signal.throwIfAborted())) === true;
}

async function isLinux(session: ExecSession, signal: AbortSignal, timeoutMs: number): Promise<boolean> {
  const { output } = await session.run('uname -s', { signal, timeoutMs, maxBytes: 65_536, write: false });
  return /^Linux$/m.test(output);
}
