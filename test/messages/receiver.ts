import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  raw: string;
  body: any;
}
export type Reply = { status: number; text?: string; headers?: Record<string, string> };

const closers: (() => void)[] = [];
afterAll(() => {
  for (const close of closers) close();
});

/** An HTTP server on loopback that keeps what it is sent. Set `answer` to change its reply. */
export async function startReceiver(
  answer: (request: Received) => Reply | Promise<Reply> = () => ({ status: 200 }),
) {
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const received = { path: request.url!, headers: request.headers, raw, body: raw && JSON.parse(raw) };
    receiver.requests.push(received);
    const reply = await receiver.answer(received);
    response.writeHead(reply.status, reply.headers).end(reply.text);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/hooks/private-path`,
    requests: [] as Received[],
    titles: () => receiver.requests.map(({ body }) => body.title),
    answer,
    close: () => server.close().closeAllConnections(),
  };
  closers.push(receiver.close);
  return receiver;
}
