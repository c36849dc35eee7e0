import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import type { AcceptConnection, RejectConnection, ServerChannel, Session, TcpipRequestInfo } from 'ssh2';
import { PROBE_NAME } from '../../core/devices/ssh/login-shell';
import { STOP_NAME } from '../../core/devices/ssh/stop';
import type { LabDevice, Printed } from './device';
import type { Faults } from './faults';

export interface Line {
  device: LabDevice;
  faults: Faults;
  /** Cuts the connection. */
  drop(): void;
}

export function serveSession(session: Session, line: Line): void {
  session.on('pty', (accept) => accept?.());
  session.on('shell', (accept) => serveShell(accept(), line));
  session.on('exec', (accept, reject, { command }) => {
    if (line.device.exec) serveExec(accept(), command, line);
    else reject?.();
  });
}

/** The lab's sudo wants no password, so it needs only the command inside Nocturne's askpass wrapper. */
function unwrapped(request: string): string {
  const quoted = /^exec 3<&0 .*? eval '(.*)'\); echo \$\? >&6;/s.exec(request)?.[1];
  return quoted?.replaceAll(String.raw`'\''`, "'") ?? request;
}

function serveExec(channel: ServerChannel, request: string, { device, faults, drop }: Line): void {
  let printed: Printed | undefined;
  const reply = (): void => {
    if (!channel.writable) return;
    if (printed?.stderr) channel.stderr.write(printed.stderr);
    channel.write(printed?.stdout ?? '', () => {
      channel.exit(printed?.exitCode ?? 0);
      channel.end();
    });
  };
  channel.on('error', drop).resume();
  // A simulated command leaves no process to stop. With no real shell, the login counts as a restricted one.
  if (request.includes(` ${STOP_NAME} `) || request.endsWith(` ${PROBE_NAME}`)) {
    reply();
    return;
  }
  const command = unwrapped(request);
  const execute = (): void => {
    printed = device.exec?.(command);
  };
  void faults.deliver({ command, execute, reply, drop });
}

/** Stands between the channel and the device, so that each typed line can be recorded and struck. */
function serveShell(channel: ServerChannel, { device, faults, drop }: Line): void {
  const terminal = new Duplex({
    read: () => {},
    write: (chunk: Buffer, _encoding, done) => (channel.writable ? channel.write(chunk, done) : done()),
    final: (done) => channel.end(done),
  });
  terminal.on('error', drop).on('close', () => channel.end());
  channel.on('error', drop).on('close', () => terminal.destroy());

  let typed = '';
  const press = async (keys: string): Promise<void> => {
    const command = (typed + keys).trim();
    const entered = /[\r\n]$/.test(keys);
    typed = entered ? '' : typed + keys;
    if (!entered || command === '') return void terminal.push(keys);
    const execute = (): void => {
      terminal.cork();
      terminal.push(keys);
    };
    await faults.deliver({ command, execute, reply: () => terminal.uncork(), drop });
  };
  let pressed = Promise.resolve();
  channel.setEncoding('utf8').on('data', (text: string) => {
    for (const keys of text.split(/(?<=\r\n|\r(?!\n)|\n)/)) pressed = pressed.then(() => press(keys));
  });
  device.attach(terminal);
}

/** Acts as a jump host, to loopback addresses only. */
export function serveTunnel(
  accept: AcceptConnection<ServerChannel>,
  reject: RejectConnection,
  { destIP, destPort }: TcpipRequestInfo,
): void {
  if (!/^127(\.\d+){3}$/.test(destIP)) {
    reject();
    return;
  }
  const socket = connect({ host: destIP, port: destPort, noDelay: true }).once('error', reject);
  socket.once('connect', () => {
    const channel = accept();
    const cut = (): void => {
      socket.destroy();
      channel.close();
    };
    socket.off('error', reject).on('error', cut).pipe(channel).on('error', cut).on('close', cut).pipe(socket);
  });
}
