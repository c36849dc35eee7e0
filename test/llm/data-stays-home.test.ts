import { execFileSync } from 'node:child_process';
import { createServer } from 'node:https';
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
      kind: 'rejected',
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

test('an untrusted certificate is refused unless VerifySSL is off', async () => {
  const command = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=lab -keyout -';
  const pem = execFileSync('openssl', command.split(' '), { stdio: 'pipe' });
  let served = 0;
  const server = createServer({ key: pem, cert: pem }, (_, response) => {
    served++;
    response.end('{"choices":[{"message":{"content":"ok"}}]}');
  });
  const section = `[AI/Provider/p]\nURL = https://${await listening(server)}\n`;

  await expect(ask(modelsFor(section))).rejects.toMatchObject({
    kind: 'rejected',
    message: expect.stringContaining('VerifySSL'),
  });
  expect(served).toBe(0);
  expect((await ask(modelsFor(`${section}VerifySSL = no`))).text).toBe('ok');
});
