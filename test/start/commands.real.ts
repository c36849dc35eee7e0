import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../embedded/ports';
import { type LabScript, startLabModel } from '../../lab/model';
import { ADMIN_PASSWORD, clientFor } from '../support/api';
import { createDatabase } from '../support/database';
import { eventually } from '../support/eventually';
import { CLI, call, end, launch, replies } from '../support/nocturne';
import { createNamespace } from '../support/temporal';

const folder = mkdtempSync(join(tmpdir(), 'nocturne-start-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

function run(args: string[], env: NodeJS.ProcessEnv = {}) {
  return new Promise<{ code: unknown; output: string }>((resolve) => {
    const options = { env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env } };
    execFile(process.execPath, [CLI, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, output: stdout + stderr }),
    );
  });
}

async function configFor(script: LabScript) {
  const model = await startLabModel(script);
  const file = join(folder, `${randomBytes(4).toString('hex')}.conf`);
  writeFileSync(file, model.configFor('chat'));
  return { file, model };
}

test('the demo goes from a fault to its recovery with no key, says that it is scripted, and leaves nothing behind', async () => {
  const { code, output } = await run(['demo', '--exit', '--port', '0'], {
    DATABASE_URL: 'postgres://127.0.0.1:1/not-for-demos',
  });
  expect(output).toMatch(
    /a script, not an AI.*Cause: access-1: Ethernet4 \(link-down\).*took 1 model call.*Observation \d+ \(major\) on web-1.*Proposal \d+.*Approved.*\[scripted\] After a restart, web-1 answers 200 OK.*\(recovered, was major\) on web-1: nginx is down.*the change: 1\./s,
  );
  expect(code).toBe(0);
}, 120_000);

test('the first start shows a generated password once; reset-admin gives another', async () => {
  const data = join(folder, 'data');
  const port = await freePort();
  const passwordIn = (text: string) => /(?:shown again:|is now) (\S+)/.exec(text)?.[1];
  const logIn = async (password?: string) =>
    (await clientFor(`http://127.0.0.1:${port}`).post('/v1/login', { username: 'admin', password })).status;
  let output = '';
  const serve = () =>
    launch(['serve', '--data', data, '--port', String(port)], {}, (text) => (output += text));

  const first = await serve();
  const generated = passwordIn(output);
  expect(await logIn(generated)).toBe(201);
  expect((await run(['serve', '--data', data, '--port', '0'])).output).toContain('is already using');
  expect(await end(first, 'SIGINT')).toBe(0);
  expect(readdirSync(join(data, 'claims'))).toEqual([]);

  const reset = passwordIn((await run(['reset-admin', '--data', data])).output);
  output = '';
  const second = await serve();
  expect([passwordIn(output), await logIn(generated), await logIn(reset)]).toEqual([undefined, 401, 201]);
  await end(second, 'SIGINT');
}, 120_000);

test('the API and two workers run apart; the API accepts work before any worker is there', async () => {
  const [database, temporal, { file, model }, port] = await Promise.all([
    createDatabase(),
    createNamespace(),
    configFor(replies({ calls: [call('server-stats')] })),
    freePort(),
  ]);
  const env = {
    DATABASE_URL: database.url,
    TEMPORAL_ADDRESS: temporal.address,
    TEMPORAL_NAMESPACE: temporal.namespace,
    NOCTURNE_SECRET_KEY: randomBytes(32).toString('hex'),
    NOCTURNE_ADMIN_PASSWORD: ADMIN_PASSWORD,
    NOCTURNE_CONFIG: file,
  };
  const api = await launch(['api', '--port', String(port)], env);
  const anonymous = clientFor(`http://127.0.0.1:${port}`);
  const admin = clientFor(
    `http://127.0.0.1:${port}`,
    (await anonymous.post('/v1/login', { username: 'admin', password: ADMIN_PASSWORD })).body.token,
  );
  for (let count = 0; count < 10; count++) await admin.post('/v1/tasks', { prompt: 'Look.' });
  expect((await anonymous.get('/readyz')).status).toBe(503);

  const metricsPort = String(await freePort());
  const workers = await Promise.all([
    launch(['worker', '--metrics-port', metricsPort], env),
    launch(['worker'], env),
  ]);
  await eventually(async () => (await admin.get('/v1/tasks?state=completed')).body.items.length === 10);
  // Each task makes a call, answers, and is asked once to cite.
  expect([(await anonymous.get('/readyz')).status, model.requests.length]).toEqual([200, 30]);

  expect((await clientFor(`http://127.0.0.1:${metricsPort}`).get('/metrics')).body).toContain(
    'nocturne_runs_total',
  );

  const wrongKey = await run(['worker'], { ...env, NOCTURNE_SECRET_KEY: randomBytes(32).toString('hex') });
  expect(wrongKey).toEqual({ code: 1, output: expect.stringContaining('another secret key') });
  expect(await Promise.all([api, ...workers].map((child) => end(child, 'SIGTERM')))).toEqual([0, 0, 0]);
  await Promise.all([model.close(), database.drop()]);
}, 120_000);

describe('doctor', () => {
  test('passes a sound set-up', async () => {
    const { file, model } = await configFor(replies({ calls: [call('get-uptime', { host: 'edge-7' })] }));
    const { code, output } = await run(['doctor', '--config', file]);
    await model.close();
    expect(output).toMatch(
      /^ok +Postgres.*\nok +Temporal.*30 days\nok +Config.*\nok +Provider lab: .*made a tool call/,
    );
    expect(code).toBe(0);
  });

  test('says what to fix for each part that fails', async () => {
    const { file, model } = await configFor(() => ({ text: 'It has been up for a while.' }));
    const closed = await freePort();
    const env = {
      DATABASE_URL: `postgres://127.0.0.1:${closed}/nocturne`,
      TEMPORAL_ADDRESS: `127.0.0.1:${closed}`,
    };
    const { code, output } = await run(['doctor', '--config', file, '--json'], env);
    await model.close();
    expect(
      JSON.parse(output)
        .filter(({ ok }) => !ok)
        .map(({ fix }) => fix),
    ).toEqual([
      expect.stringContaining('DATABASE_URL'),
      expect.stringContaining('TEMPORAL_ADDRESS'),
      expect.stringContaining('--enable-auto-tool-choice'),
    ]);
    expect(code).toBe(1);
  });
});
