import { once } from 'node:events';
import { WebSocket } from 'ws';
import { logInToServer } from '../cli/client/connection';
import { pathOf } from '../client';
import { startSshd } from '../lab/sshd';
import { atEnd, PASSWORD, report, startSubject, timed } from './support';

const LINES_IN_A_MEGABYTE = 12_500;

/** Reports all output as drawn, as the console does, so that the server keeps sending. */
async function openTerminal(server: string, node: number): Promise<WebSocket> {
  const { token } = await logInToServer(server, 'admin', PASSWORD);
  const url = server.replace('http', 'ws') + pathOf('open-terminal', { node, cols: 100, rows: 24 });
  const socket = new WebSocket(url, { headers: { Authorization: `Bearer ${token}` } });
  atEnd(async () => socket.close());
  socket.on('message', (data: Buffer, isBinary) => {
    if (isBinary) socket.send(JSON.stringify({ type: 'drawn', bytes: data.length }));
  });
  await Promise.all([once(socket, 'open'), untilShown(socket, /[#$] $/)]);
  return socket;
}

function untilShown(socket: WebSocket, pattern: RegExp): Promise<void> {
  return new Promise((resolve) => {
    let tail = '';
    socket.on('message', function look(data, isBinary) {
      if (isBinary) tail = tail.slice(-10) + data;
      if (!pattern.test(tail)) return;
      socket.off('message', look);
      resolve();
    });
  });
}

export async function run(): Promise<void> {
  const { port, username, privateKey, stop } = await startSshd();
  atEnd(stop);
  const { client } = await startSubject(() => ({}));
  const node = { class: 'node', name: 'web1', address: '127.0.0.1', platform: 'linux' } as const;
  const { id } = await client.call('create-object', { ...node, ssh: { port, username, privateKey } });
  const socket = await openTerminal(client.server, id);
  const type = (keys: string, ending: RegExp): Promise<number> =>
    timed(() => {
      socket.send(Buffer.from(keys));
      return untilShown(socket, ending);
    });

  await report('The echo of a key', 50, () => type(' ', / /));
  for (const megabytes of [1, 20]) {
    const command = `seq -f '%078g' ${megabytes * LINES_IN_A_MEGABYTE}; echo THE''END\r`;
    await report(`${megabytes} MB of output`, 1, () => type(command, /THEEND/));
  }
}
