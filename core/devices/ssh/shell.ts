import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientChannel } from 'ssh2';
import { isInteractive } from '../../platforms';
import type { SshRoute } from '../routes';
import type { Store } from '../store';
import { CTRL_C, QUIET_MS } from '../terminal/patterns';
import type { Dialer } from './dialer';
import { openTerminal } from './terminal-session';

export interface Size {
  cols: number;
  rows: number;
}

/** A pty on a node, for a person to type at. */
export interface Shell {
  channel: ClientChannel;
  close(): Promise<void>;
}

/** A network device is taken through the same login and enable as for a command: the person never has those secrets. */
export function openShell(
  store: Store,
  dialer: Dialer,
  route: SshRoute,
  size: Size,
  signal: AbortSignal,
): Promise<Shell> {
  return dialer.dial<Shell>(route, signal, async (connection, secrets) => {
    if (route.platform === null || !isInteractive(route.platform)) {
      const channel = await connection.shell(signal, { term: 'xterm-256color', ...size });
      channel.stderr.resume();
      channel.on('error', () => {});
      return { channel, close: () => connection.close() };
    }

    const channel = await connection.shell(signal);
    const terminal = await openTerminal(store, route, channel, secrets, signal);
    channel.pause().setWindow(size.rows, size.cols, 0, 0);
    // The login has already consumed the prompt.
    channel.write('\r');
    const close = async (): Promise<void> => {
      // Logging out of a console port must not complete half a line.
      if (route.consoleServer && channel.writable) {
        channel.write(CTRL_C);
        // A device may discard what is typed while it handles Ctrl-C.
        await sleep(QUIET_MS.likely);
      }
      await terminal.close();
      return connection.close();
    };
    return { channel, close };
  });
}
