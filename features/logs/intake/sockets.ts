import { createSocket, type RemoteInfo, type Socket as UdpSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, isIPv6, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { logger } from '../../../core/common/log';
import { Framer, lineOf } from './framing';
import { arrivalFrom } from './pipeline';
import type { Queue } from './queue';

const log = logger('logs');

const MAX_CONNECTIONS = 2000;
const UDP_BUFFER_BYTES = 4 * 1024 * 1024;
const QUIET_MS = 200;
const LAST_READS_MS = 5000;

export interface Binding {
  host: string;
  port: number;
  queue: Queue;
  onRefused(): void;
}

/** Stops listening. When it resolves, everything that was read is in the queue. */
export type Close = () => Promise<void>;

export async function listenUdp(
  { host, port, queue }: Binding,
  onMessage: (bytes: Buffer, peer: RemoteInfo, socket: UdpSocket) => void,
): Promise<Close> {
  const socket = createSocket({ type: isIPv6(host) ? 'udp6' : 'udp4', recvBufferSize: UDP_BUFFER_BYTES });
  let count = 0;
  socket.on('message', (bytes, peer) => {
    count++;
    if (queue.admits()) onMessage(bytes, peer, socket);
  });
  try {
    await once(socket.bind({ address: host, port, exclusive: true }), 'listening');
  } catch (error) {
    socket.close();
    throw error;
  }
  socket.on('error', (error) => log.warn({ port, reason: error.message }, 'a socket failed'));
  return async () => {
    await untilQuiet(queue, () => count);
    await once(socket.close(), 'close');
  };
}

/** Counts the datagrams that overflowed the socket's buffer before they were read. Only Linux reports this. */
export async function droppedByKernel(host: string, port: number): Promise<number> {
  const table = await readFile(`/proc/net/udp${isIPv6(host) ? 6 : ''}`, 'latin1').catch(() => '');
  const sockets = table.split('\n').map((row) => row.trim().split(/\s+/));
  const own = sockets.find(([, local = '']) => Number.parseInt(local.split(':')[1] ?? '', 16) === port);
  return Number(own?.at(-1) ?? 0);
}

export function listenForSyslogUdp(binding: Binding): Promise<Close> {
  return listenUdp(binding, (bytes, { address }) => {
    const syslog = lineOf(bytes);
    if (syslog) binding.queue.add({ ...arrivalFrom(address), syslog }, syslog.length);
  });
}

export async function listenForSyslogTcp({ host, port, queue, onRefused }: Binding): Promise<Close> {
  const reading = new Map<Socket, Promise<void>>();
  let chunks = 0;

  async function read(socket: Socket): Promise<void> {
    const { remoteAddress } = socket;
    const framer = new Framer();
    const add = (lines: string[]): void => {
      const { receivedAt, sender } = arrivalFrom(remoteAddress);
      for (const syslog of lines) queue.add({ receivedAt, sender, syslog }, syslog.length);
    };
    try {
      for await (const chunk of socket) {
        chunks++;
        add(framer.push(chunk));
        await queue.room();
      }
    } catch {
      // Treat a broken connection like one that ended normally.
    }
    add(framer.end());
    reading.delete(socket);
  }

  const server = createServer({ keepAlive: true, keepAliveInitialDelay: 60_000 }, (socket) => {
    reading.set(socket, read(socket));
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.on('drop', onRefused);
  await once(server.listen({ host, port, exclusive: true }), 'listening');
  server.on('error', (error) => log.warn({ port, reason: error.message }, 'cannot accept a connection'));
  return async () => {
    server.close();
    // When the connection is closed cleanly, a sender such as rsyslog keeps the messages that it has not sent yet.
    for (const socket of reading.keys()) socket.end();
    await untilQuiet(queue, () => chunks);
    for (const socket of reading.keys()) socket.destroy();
    await Promise.all(reading.values());
  };
}

/** Waits until no more data arrives, because the kernel may hold more than has been read. */
async function untilQuiet(queue: Queue, progress: () => number): Promise<void> {
  for (const deadline = Date.now() + LAST_READS_MS; Date.now() < deadline; ) {
    const [before, wasBusy] = [progress(), queue.isBusy];
    await sleep(QUIET_MS);
    if (progress() === before && !wasBusy) return;
  }
}
