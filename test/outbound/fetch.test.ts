import { once } from 'node:events';
import { createServer, type RequestListener, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createFetch, noAnswer } from '../../core/common/outbound';

const servers: Server[] = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

async function serve(listener: RequestListener) {
  const server = createServer(listener);
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

const echo: RequestListener = async (request, response) => {
  const body = Buffer.concat(await request.toArray()).toString();
  response.end(JSON.stringify({ method: request.method, headers: request.headers, body }));
};

test('takes the bodies and requests that the standard fetch takes', async () => {
  const { url } = await serve(echo);
  const send = async (...call: Parameters<typeof fetch>) => (await createFetch()(...call)).json();
  expect(await send(url, { method: 'POST', body: 'žluť' })).toMatchObject({
    body: 'žluť',
    headers: { 'user-agent': 'Nocturne', 'content-length': '6' },
  });
  expect(
    await send(new Request(url, { method: 'PUT', body: new URLSearchParams({ a: 'b c' }) })),
  ).toMatchObject({
    method: 'PUT',
    body: 'a=b+c',
    headers: { 'content-type': expect.stringContaining('urlencoded') },
  });
});

test.each([204, 302, 401, 421])('returns %i as it is, after one request', async (status) => {
  let count = 0;
  const { url } = await serve((_, response) => {
    count++;
    response.writeHead(status, { location: '/elsewhere' }).end();
  });
  const response = await createFetch()(url, { method: 'POST', body: '{}', redirect: 'follow' });
  expect([response.status, response.headers.get('location'), count]).toEqual([status, '/elsewhere', 1]);
});

test('a reply is limited in size and in time, and can be cancelled while it stalls', async () => {
  const closed: Promise<unknown>[] = [];
  const { url } = await serve((_, response) => {
    closed.push(once(response, 'close'));
    response.write('x'.repeat(2000));
  });
  const read = async (options: object) => (await createFetch(options)(url)).text();
  await expect(read({ maxBytes: 1999 })).rejects.toMatchObject({ kind: 'too-large' });
  await expect(read({ timeoutMs: 200 })).rejects.toMatchObject({ name: 'TimeoutError' });
  await (await createFetch()(url)).body?.cancel();
  await Promise.all(closed);
});

test.each(['POST', 'DELETE'])('beforeSend comes after the connection and before a %s', async (method) => {
  const { server, url } = await serve(echo);
  const body = method === 'POST' ? '{"é":1}' : undefined;
  const connection = once(server, 'connection');
  const refused = createFetch({ beforeSend: () => connection.then(() => Promise.reject(new Error('no'))) });
  await expect(refused(url, { method, body })).rejects.toThrow('no');
  const [socket] = await connection;
  if (!socket.closed) await new Promise((resolve) => socket.on('close', resolve));
  expect(socket.bytesRead).toBe(0);

  const beforeSend = jest.fn(async () => {});
  const reply = await (await createFetch({ beforeSend })(url, { method, body })).json();
  expect(reply).toMatchObject({ method, body: body ?? '' });
  expect(reply).not.toHaveProperty(['headers', 'transfer-encoding']);

  server.close().closeAllConnections();
  expect(await createFetch({ beforeSend })(url, { method, body }).catch(noAnswer)).toBe(
    'No answer (ECONNREFUSED)',
  );
  expect(beforeSend).toHaveBeenCalledTimes(1);
});

test('the addresses of a name are checked, with a proxy and without', async () => {
  const served = jest.fn(echo);
  const { url } = await serve(served);
  const checkAddress = () => {
    throw new Error('it is private');
  };
  for (const proxy of ['none', new URL(url)] as const) {
    const sent = createFetch({ checkAddress, proxy })(url.replace('127.0.0.1', 'localhost'));
    await expect(sent).rejects.toThrow('it is private');
  }
  expect(served).not.toHaveBeenCalled();
});

test('a refused tunnel names the proxy and the way round it, but not its password', async () => {
  const { server, url } = await serve(echo);
  server.on('connect', (_, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  const proxy = new URL(url.replace('//', '//ops:hunter2@'));
  expect(await createFetch({ proxy })('https://netbox.test/api').catch(noAnswer)).toBe(
    `No answer (the proxy ${proxy.host} answered 403. To reach netbox.test directly, add it to NO_PROXY)`,
  );
});
