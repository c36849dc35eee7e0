import { execFileSync } from 'node:child_process';
import { createServer as createPlainServer } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { loadConfig, parseConfig } from '../../engine/providers/config';
import { LAB_FORMATS } from '../../lab/model';
import { ask, labWith, listening, modelsFor, setUp } from './support';

afterEach(() => jest.restoreAllMocks());

describe.each(LAB_FORMATS)('%s', (format) => {
  test.each([[{}], [{ Token: 'own-key' }]])(
    "with %j takes nothing from the SDKs' variables",
    async (keys) => {
      const elsewhere = await labWith({ text: 'no' });
      const variables = [
        'API_KEY',
        'AUTH_TOKEN',
        'ADMIN_KEY',
        'ORG_ID',
        'PROJECT_ID',
        'WORKSPACE_ID',
        'PROFILE',
      ];
      const env = ['OPENAI', 'ANTHROPIC'].flatMap((vendor) => [
        ...variables.map((name) => [`${vendor}_${name}`, 'ambient']),
        [`${vendor}_BASE_URL`, elsewhere.url],
        [`${vendor}_CUSTOM_HEADERS`, 'authorization: ambient\nx-api-key: ambient\nx-team: ambient'],
      ]);
      jest.replaceProperty(process, 'env', Object.fromEntries(env));
      const { lab, models } = await setUp(format, { text: 'ok' }, keys);

      expect((await ask(models)).text).toBe('ok');
      const headers = JSON.stringify(lab.requests[0]!.headers);
      expect(headers).not.toMatch(/ambient|unused/);
      expect(headers.includes('own-key')).toBe('Token' in keys);
    },
  );

  test('a redirect is not followed', async () => {
    const elsewhere = await labWith({ text: 'no' });
    const { models } = await setUp(format, {
      status: 307,
      headers: { location: `${elsewhere.url}/v1/chat/completions` },
    });

    await expect(ask(models)).rejects.toMatchObject({
      kind: 'refused',
      message: expect.stringContaining(elsewhere.url),
    });
    expect([...elsewhere.requests, ...elsewhere.refusals]).toEqual([]);
  });
});

test('Azure gets its key in api-key, and a key in the query stays out of messages', async () => {
  const lab = await labWith({ status: 400, error: 'bad query-secret' }, { token: 'azure-key' });
  const URL = `${lab.url}/v1?api-version=1&key=query-secret`;
  await expect(ask(modelsFor(lab.configFor('chat', { Type: 'azure', URL })))).rejects.toThrow('bad [key]');
  expect(lab.requests[0]!.headers).toMatchObject({ 'api-key': 'azure-key' });
});

const OK = '{"choices":[{"message":{"content":"ok"}}]}';

async function selfSignedProvider() {
  const command = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lab -keyout -';
  const pem = execFileSync('openssl', command.split(' '), { stdio: 'pipe' });
  const served: object[] = [];
  const server = createServer({ key: pem, cert: pem }, ({ headers }, response) => {
    served.push(headers);
    response.setHeader('Connection', 'close').end(OK);
  });
  return { served, section: `[AI/Provider/p]\nURL = https://${await listening(server)}\n` };
}

test('an untrusted certificate is refused unless VerifySSL is off', async () => {
  const { served, section } = await selfSignedProvider();
  await expect(ask(modelsFor(section))).rejects.toMatchObject({
    kind: 'refused',
    message: expect.stringContaining('VerifySSL'),
  });
  expect(served).toEqual([]);
  expect((await ask(modelsFor(`${section}VerifySSL = no`))).text).toBe('ok');
});

describe('proxies', () => {
  const HTTPS_PROXY = 'http://127.0.0.1:3128';
  const chosen = (keys: string, env: object) =>
    parseConfig(`[AI/Provider/p]\n${keys}`, { HTTPS_PROXY, HTTP_PROXY: HTTPS_PROXY, ...env }).providers[0]!
      .proxy?.origin;

  test.each([
    ['https://llm.example', '', true],
    ['http://llm.example', '', false],
    ['https://localhost:8443', '', false],
    ['https://LOCALHOST.', '', false],
    ['https://127.8.0.1', '', false],
    ['https://[::1]', '', false],
    ['https://[::ffff:127.0.0.1]', '', false],
    ['https://a.llm.example', 'other.example, .LLM.example', false],
    ['https://allm.example', 'llm.example', true],
    ['https://llm.example', 'llm.example:8443', true],
    ['https://llm.example', '*.llm.example:443', false],
    ['https://llm.example', 'a.example,*', false],
    ['https://192.0.2.7', '192.0.2.0/24', false],
    ['https://192.0.2.7', '192.0.2.128/25,2.7,192.0.2.8/99', true],
    ['https://[2001:db8::7]', '2001:db8::/32', false],
  ])('%s with NO_PROXY=%s is proxied: %s', (url, NO_PROXY, proxied) => {
    expect(chosen(`URL = ${url}`, { NO_PROXY })).toBe(proxied ? HTTPS_PROXY : undefined);
  });

  test('the section overrules the variables, which also count without a file', async () => {
    expect(chosen('Proxy = None', {})).toBeUndefined();
    expect(chosen('Proxy = http://127.0.0.2:8080', { NO_PROXY: '*' })).toBe('http://127.0.0.2:8080');
    const { providers } = await loadConfig(undefined, { OPENAI_API_KEY: 'k', https_proxy: '127.0.0.1:3128' });
    expect(providers[0]!.proxy?.origin).toBe(HTTPS_PROXY);
  });

  test('a bad one stops start-up, and is not quoted', () => {
    for (const bad of ['', 'yes', 'socks5://ops:hunter2@127.0.0.1', 'http://ops:hunter%2@127.0.0.1'])
      expect(() => chosen(`Proxy = ${bad}`, {})).toThrow(/^line 2: Proxy must be(?!.*hunter)/);
    expect(() => chosen('', { HTTPS_PROXY: 'socks5://127.0.0.1' })).toThrow('HTTPS_PROXY must be');
  });

  test('a tunnel keeps the key from the proxy and its login from the provider, and is verified', async () => {
    const { served, section } = await selfSignedProvider();
    const seen: string[] = [];
    const proxy = createPlainServer((request, response) => {
      seen.push(request.url!);
      response.end(OK);
    }).on('connect', ({ url, headers }, client) => {
      seen.push(JSON.stringify(headers));
      if (headers['proxy-authorization'] !== `Basic ${btoa('ops:p@ss')}`)
        return void client.end('HTTP/1.1 407 Log in\r\n\r\n');
      const upstream = connect(Number(url!.split(':')[1]), '127.0.0.1');
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      for (const socket of [client, upstream]) socket.on('error', () => socket.destroy());
      client.pipe(upstream).pipe(client);
    });
    const address = await listening(proxy);
    const through = (login: string, keys: string) =>
      ask(modelsFor(`${keys}\nToken = own-key\nProxy = http://${login}@${address}`));

    await expect(through('ops:wrong', section)).rejects.toMatchObject({
      kind: 'refused',
      message: expect.stringContaining(
        `through the proxy ${address}, was not reached: the proxy answered 407`,
      ),
    });
    await expect(through('ops:p%40ss', section)).rejects.toThrow('not trusted');
    expect((await through('ops:p%40ss', `${section}VerifySSL = no`)).text).toBe('ok');
    expect(seen.join()).not.toContain('own-key');
    expect(JSON.stringify(served)).not.toContain('proxy');

    await through('ops:p%40ss', `[AI/Provider/p]\nURL = http://${address}/v1`);
    expect(seen.at(-1)).toBe(`http://${address}/v1/chat/completions`);
  });
});
