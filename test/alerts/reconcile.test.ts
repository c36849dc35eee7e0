import { exec, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { alarmFilter, listAlarms } from '../../core/estate/alarm-handling';
import { freePort } from '../../embedded/ports';
import { clientFor } from '../support/api';
import { eventually } from '../support/eventually';
import { firing, type Intake, notification, resolved, startIntake } from './support';

let intake: Intake;
beforeAll(async () => {
  intake = await startIntake();
  await intake.addNode('edge-1', '127.0.3.1');
});
beforeEach(() => intake.reset());
afterAll(() => intake.close());

const rows = async () => (await listAlarms(intake.db, intake.admin.actor, alarmFilter.parse({}))).items;

async function reconcileTwice() {
  await intake.reconcile();
  await intake.pass(4);
  await intake.reconcile();
}

test('an alarm is stale while a sender that repeats does not', async () => {
  await intake.send('grafana', notification(firing()));
  await intake.send('zabbix', { eventId: '1', name: 'Told once' });
  await intake.pass(530);
  await intake.reconcile();
  expect(await rows()).toMatchObject([{ stale: false }, { stale: false }]);
  await intake.pass(20);
  await intake.reconcile();
  expect(await rows()).toMatchObject([
    { source: 'zabbix', stale: false },
    { source: 'grafana', stale: true },
  ]);
  await intake.send('grafana', notification(firing()));
  expect(await rows()).toMatchObject([{ stale: false }, { stale: false }]);
});

test('an alert is forgotten a month after it ended, and not while its alarm is active', async () => {
  await intake.send('alertmanager', notification(firing({ n: '1' }), resolved({ n: '2' })));
  await intake.pass(31 * 24 * 60);
  await intake.reconcile();
  expect(await intake.db.column`select recovered_at from alerts`).toEqual([null]);
});

describe('with an API', () => {
  let answer: [status: number, body: unknown];
  let asked: (string | undefined)[];
  let url: string;
  const server = createServer((request, response) => {
    asked.push(request.headers.authorization);
    response.writeHead(answer[0]).end(JSON.stringify(answer[1]));
  });
  const alert = (fingerprint: string) => ({ ...firing({ n: fingerprint }), fingerprint });
  const listed = (fingerprint: string) => ({ ...alert(fingerprint), status: { state: 'active' } });

  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  });
  beforeEach(async () => {
    asked = [];
    await intake.set('Alerts.AlertmanagerUrls', [url]);
    await intake.send('alertmanager', { ...notification(alert('a')), externalURL: url });
  });
  afterAll(() => new Promise((resolve) => server.close(resolve)));

  test.each([
    [500, []],
    [302, []],
    [200, { status: 'success' }],
    [200, [{}]],
    [200, undefined],
  ])('the answer %i %j clears nothing, and is reported until it is mended', async (status, body) => {
    answer = [status, body];
    await reconcileTwice();
    expect(await rows()).toMatchObject([{ source: 'intake' }, { source: 'alertmanager' }]);
    answer = [200, [listed('a')]];
    await intake.reconcile();
    expect(await rows()).toMatchObject([{ source: 'alertmanager' }]);
  });

  test('a restart that empties the list for a moment clears nothing', async () => {
    answer = [200, []];
    await intake.reconcile();
    await intake.pass(4);
    answer = [200, [listed('a')]];
    await reconcileTwice();
    expect(await intake.alarms('all')).toMatchObject([{ active: true }]);
  });

  test('only the alarms of a sender that is known to be this one are cleared', async () => {
    await intake.send('alertmanager', {
      ...notification(alert('b'), alert('c')),
      externalURL: 'http://same.invalid',
    });
    await intake.send('alertmanager', { ...notification(alert('d')), externalURL: 'http://other.invalid' });
    answer = [200, [listed('b')]];
    await reconcileTwice();
    expect((await intake.alarms()).map(({ details }) => details.labels.n)).toEqual(['b', 'd']);
  });

  test('what was taken for a late copy is raised when the API still has it', async () => {
    await intake.send('alertmanager', notification({ ...resolved({ n: 'a' }), fingerprint: 'a' }));
    await intake.send('alertmanager', notification(alert('a')));
    answer = [200, [listed('a')]];
    await reconcileTwice();
    expect(await intake.alarms('all')).toMatchObject([{ active: false }, { active: true }]);
  });

  test('the address in a notification is never asked', async () => {
    await intake.set('Alerts.AlertmanagerUrls', []);
    await reconcileTwice();
    expect([asked, (await rows()).length]).toEqual([[], 1]);
  });

  test('a login comes from a stored credential, never from the address', async () => {
    const withLogin = { value: [url.replace('//', '//reader:secret@')] };
    expect((await intake.admin.put('/v1/settings/Alerts.AlertmanagerUrls', withLogin)).status).toBe(400);
    await intake.admin.post('/v1/credentials', { name: 'am', username: 'reader', password: 'for tests' });
    await intake.set('Alerts.AlertmanagerCredential', 'am');
    await intake.reconcile();
    expect(asked).toEqual([`Basic ${btoa('reader:for tests')}`]);
  });
});

const PROGRAM = 'prometheus-alertmanager';
const testIfInstalled = spawnSync(PROGRAM, ['--version']).error ? test.skip : test;

testIfInstalled('with the pasted steps, a real Alertmanager raises, clears and silences alarms', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-alertmanager-'));
  const address = `127.0.0.1:${await freePort()}`;
  const { steps } = await intake.connect('alertmanager');
  const [receiver, firstRoute, lastRoute, testCommand] = steps.map(({ paste }) => paste!);
  writeFileSync(
    join(folder, 'config.yml'),
    `receivers:
- name: team
${receiver}
route:
  receiver: team
  group_by: ['...']
  group_wait: 0s
  group_interval: 200ms
  routes:
${`${firstRoute}\n${lastRoute}`.replace(/^/gm, '  ')}`,
  );
  const child = spawn(
    PROGRAM,
    [
      `--config.file=${join(folder, 'config.yml')}`,
      `--storage.path=${folder}`,
      `--web.listen-address=${address}`,
      '--web.external-url=http://alertmanager.invalid',
      '--cluster.listen-address=',
    ],
    { stdio: 'ignore' },
  );
  const exited = once(child, 'exit');
  const alertmanager = clientFor(`http://${address}/api/v2`);
  const startsAt = new Date(Date.now() - 60_000);
  const post = async (alertname: string, endsAt?: Date) => {
    const labels = { alertname, instance: '127.0.3.1:9100', severity: 'critical' };
    const headers = { 'Content-Type': 'application/json' };
    const body = JSON.stringify([{ labels, startsAt, endsAt }]);
    return (await fetch(`http://${address}/api/v2/alerts`, { method: 'POST', headers, body })).ok;
  };

  try {
    await eventually(() => post('Recovers'));
    await post('Silenced');
    await eventually(async () => (await rows()).length === 2);
    expect(await rows()).toMatchObject(Array(2).fill({ object: 'edge-1', severity: 'critical' }));
    // The receiver that was there before still gets every alert.
    expect((await alertmanager.get('/alerts')).body[0].receivers).toEqual([
      { name: 'nocturne' },
      { name: 'team' },
    ]);
    await post('Recovers', new Date());
    await eventually(async () => (await rows()).length === 1);

    await intake.set('Alerts.AlertmanagerUrls', [`http://${address}/`]);
    await alertmanager.post('/silences', {
      matchers: [{ name: 'alertname', value: 'Silenced', isRegex: false }],
      startsAt,
      endsAt: new Date(Date.now() + 3_600_000),
      createdBy: 'test',
      comment: 'maintenance',
    });
    await eventually(() => intake.reconcile().then(async () => (await rows())[0].silenced));
    await intake.pass(600);
    await intake.reconcile();
    expect(await rows()).toMatchObject([{ silenced: true, stale: false }]);

    await post('Silenced', new Date());
    await eventually(async () => (await alertmanager.get('/alerts')).body.length === 0);
    await reconcileTwice();
    expect(await rows()).toEqual([]);

    await promisify(exec)(testCommand.replace(/url=\S+/, `url=http://${address}`));
    await eventually(async () => (await rows())[0]?.message.includes('NocturneTest'));
  } finally {
    child.kill();
    await exited;
    rmSync(folder, { recursive: true });
  }
});
