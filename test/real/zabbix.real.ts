import { exec } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Database } from '../../core/store/db';
import { Sql } from '../../core/store/sql';
import { freePort } from '../../embedded/ports';
import { type Intake, startIntake } from '../alerts/support';
import { connectionOf, createDatabase } from '../support/database';
import { eventually } from '../support/eventually';
import { INSTALL_MS, run } from './install';
import { startServer } from './server';

/** Of every row that the test adds. It is above those that Zabbix comes with. */
const ID = 900_000;

let intake: Intake;
let port: number;
const cleanUps: (() => unknown)[] = [];

/** What an admin would set up in the front end: the media type from Nocturne's steps, an action, and a host with one trigger. */
async function configure(db: Database) {
  const [{ fields }, { paste: script }] = (await intake.connect('zabbix')).steps;
  const parameters = Object.entries(fields!);
  const rows = (table: string, ...all: object[]) => ({ table, all });
  for (const { table, all } of [
    rows('media_type', { mediatypeid: ID, type: 4, name: 'Nocturne', script }),
    rows(
      'media_type_param',
      ...parameters.map(([name, value], n) => ({ mediatype_paramid: ID + n, mediatypeid: ID, name, value })),
    ),
    rows(
      'media_type_message',
      ...[0, 1].map((recovery) => ({
        mediatype_messageid: ID + recovery,
        mediatypeid: ID,
        eventsource: 0,
        recovery,
        message: '{EVENT.NAME}',
      })),
    ),
    rows('media', { mediaid: ID, userid: 1, mediatypeid: ID, sendto: 'nocturne' }),
    rows('actions', { actionid: ID, name: 'Tell Nocturne' }),
    rows('operations', ...[0, 1].map((recovery) => ({ operationid: ID + recovery, actionid: ID, recovery }))),
    rows('opmessage', ...[0, 1].map((n) => ({ operationid: ID + n, mediatypeid: ID }))),
    rows(
      'opmessage_usr',
      ...[0, 1].map((n) => ({ opmessage_usrid: ID + n, operationid: ID + n, userid: 1 })),
    ),
    rows('hosts', { hostid: ID, host: 'web-1', name: 'The "shop" in Zürich' }),
    rows('hosts_groups', { hostgroupid: ID, hostid: ID, groupid: 2 }),
    rows('items', { itemid: ID, hostid: ID, type: 2, name: 'Load', key_: 'load', value_type: 3 }),
    rows('item_rtdata', { itemid: ID }),
    rows('triggers', {
      triggerid: ID,
      expression: `{${ID}}>5`,
      description: 'The load is "high"',
      priority: 4,
    }),
    rows('functions', { functionid: ID, itemid: ID, triggerid: ID, name: 'last', parameter: '$' }),
  ]) {
    const columns = new Sql([Object.keys(all[0]!).join()], []);
    const name = new Sql([table], []);
    await db.run`insert into ${name} (${columns}) select ${columns} from json_populate_recordset(null::${name}, ${JSON.stringify(all)})`;
  }
  // Zabbix comes with a host of its own, which it would poll.
  await db.run`update hosts set status = 1 where status = 0 and hostid <> ${ID}`;
}

beforeAll(async () => {
  intake = await startIntake();
  const database = await createDatabase();
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-zabbix-'));
  cleanUps.push(intake.close, database.drop, () => rmSync(folder, { recursive: true }));
  await promisify(exec)('zcat schema.sql.gz images.sql.gz data.sql.gz | psql --quiet "$URL"', {
    cwd: '/usr/share/zabbix-server-pgsql',
    env: { ...process.env, URL: database.url },
  });
  const db = Database.open(database.url);
  await configure(db).finally(() => db.close());

  port = await freePort();
  const { host, user, password, name, port: databasePort } = connectionOf(database.url);
  const settings = {
    ListenIP: '127.0.0.1',
    ListenPort: port,
    DBHost: host,
    DBPort: databasePort,
    DBUser: user,
    DBPassword: password,
    DBName: name,
    AllowRoot: 1,
    LogType: 'console',
    PidFile: join(folder, 'pid'),
    SocketDir: folder,
    StartPollers: 0,
    StartPollersUnreachable: 0,
    StartPingers: 0,
    StartDiscoverers: 0,
  };
  const file = join(folder, 'zabbix.conf');
  writeFileSync(
    file,
    Object.entries(settings)
      .map(([key, value]) => (value === '' ? '' : `${key}=${value}\n`))
      .join(''),
  );
  cleanUps.push(
    (await startServer(port, '/usr/sbin/zabbix_server', ['--foreground', '--config', file])).stop,
  );
}, INSTALL_MS);

afterAll(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
});

test('with the media type from the steps, a problem raises an alarm on its node, and its recovery clears it', async () => {
  await intake.addNode('web-1', '127.4.1.1');
  const report = (load: string) =>
    run('zabbix_sender', ['-z', '127.0.0.1', '-p', String(port), '-s', 'web-1', '-k', 'load', '-o', load]);

  await report('9');
  const alarm = await eventually(async () => (await intake.alarms())[0]);
  expect(alarm).toMatchObject({ object: 'web-1', severity: 'major', message: 'web-1: The load is "high"' });

  await report('1');
  await eventually(async () => (await intake.alarms()).length === 0);
  expect(await intake.alarms('all')).toMatchObject([{ id: alarm.id, active: false }]);
}, 120_000);
