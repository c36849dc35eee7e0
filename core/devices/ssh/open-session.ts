import { Refusal } from '../../common/errors';
import { isInteractive } from '../../platforms';
import type { SshRoute } from '../routes';
import type { DeviceSession } from '../session';
import type { Store } from '../store';
import { UnknownPrompt } from '../terminal';
import type { Dialer } from './dialer';
import { ExecSession } from './exec-session';
import { openTerminal, TerminalSession } from './terminal-session';

/** Logs in. A node without a platform is recognised at a terminal, even if it turns out to be Linux. */
export function openSession(
  store: Store,
  dialer: Dialer,
  route: SshRoute,
  signal: AbortSignal,
): Promise<DeviceSession> {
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

async function answersAsLinux(session: ExecSession, signal: AbortSignal): Promise<boolean> {
  const limits = { signal, timeoutMs: 5000, maxBytes: 65_536, write: false };
  // A network device may refuse the request, or hang up.
  const result = await session.run('uname -s', limits).catch(() => signal.throwIfAborted());
  return /^Linux$/m.test(result?.output ?? '');
}
