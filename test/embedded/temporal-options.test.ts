import { readFileSync } from 'node:fs';
import { Connection } from '@temporalio/client';
import { NativeConnection } from '@temporalio/worker';
import { temporalOptionsFrom } from '../../temporal/connection';

const optionsWith = (env: object) => temporalOptionsFrom({ TEMPORAL_ADDRESS: '127.0.0.1', ...env });

test('the same options open both kinds of connection', async () => {
  const options = optionsWith({
    TEMPORAL_ADDRESS: process.env.NOCTURNE_TEST_TEMPORAL_ADDRESS,
    TEMPORAL_API_KEY: '',
  });
  for (const kind of [Connection, NativeConnection]) {
    const connection = await kind.connect(options.connection);
    const { namespaceInfo } = await connection.workflowService.describeNamespace({
      namespace: options.namespace,
    });
    await connection.close();
    expect(namespaceInfo?.name).toBe('default');
  }
});

test('an API key turns TLS on', () => {
  expect(optionsWith({}).connection).toEqual({ address: '127.0.0.1:7233', tls: false });
  expect(optionsWith({ TEMPORAL_API_KEY: 'key' }).connection).toMatchObject({
    apiKey: 'key',
    tls: expect.any(Object),
  });
});

test('certificates are read from their files', () => {
  const { connection } = optionsWith({
    TEMPORAL_TLS_CLIENT_CERT_PATH: 'LICENSE',
    TEMPORAL_TLS_CLIENT_KEY_PATH: 'package.json',
    TEMPORAL_TLS_SERVER_CA_CERT_PATH: 'tsconfig.json',
    TEMPORAL_TLS_SERVER_NAME: 'temporal.test',
  });
  expect(connection.tls).toEqual({
    clientCertPair: { crt: readFileSync('LICENSE'), key: readFileSync('package.json') },
    serverRootCACertificate: readFileSync('tsconfig.json'),
    serverNameOverride: 'temporal.test',
  });
});

test.each([
  [{ TEMPORAL_ADDRESS: '' }, 'Set TEMPORAL_ADDRESS'],
  [{ TEMPORAL_ADDRESS: 'https://127.0.0.1:7233' }, 'with no scheme'],
  [{ TEMPORAL_TLS: 'ture' }, 'TEMPORAL_TLS must be true or false'],
  [{ TEMPORAL_TLS_CLIENT_CERT_PATH: 'LICENSE' }, 'Set both'],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: 'absent.pem' }, 'TEMPORAL_TLS_SERVER_CA_CERT_PATH names absent.pem'],
])('%j is refused by name', (env, message) => {
  expect(() => optionsWith(env)).toThrow(message);
});
