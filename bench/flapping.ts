import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { run as runProgram } from '../embedded/processes';
import { addHost, startServers, startSubject } from './support';

const WARM_UP_SECONDS = 60;
const SECONDS = 600;
const RETENTION_SECONDS = 30 * 86_400;

/** The file itself grows only at checkpoints, so SQLite is asked. This needs the program `sqlite3`. */
async function sizeOf(database: string): Promise<number> {
  const query = 'select page_count * page_size from pragma_page_count, pragma_page_size';
  return Number((await runProgram('sqlite3', ['-readonly', database, query])).stdout);
}

/** How fast the embedded Temporal's database grows while one alert fires or recovers each second. */
export async function run(): Promise<void> {
  const { env, db, folder } = await startServers();
  const { client } = await startSubject(() => ({ text: 'The link flaps.' }), env);
  await addHost(client);
  await client.call('create-epp-rule', {
    name: 'Major alarms',
    events: ['SYS_ALARM_RAISED', 'SYS_ALARM_ESCALATED'],
    minSeverity: 'major',
    incident: { analyze: true, depth: 'standard', autoAssign: true },
  });

  async function flap(seconds: number): Promise<number> {
    const labels = { alertname: 'LinkDown', instance: 'host', severity: 'major' };
    for (let second = 0; second < seconds; second += 2) {
      const startsAt = new Date().toISOString();
      for (const status of ['firing', 'resolved']) {
        const alerts = [{ status, labels, startsAt }];
        await Promise.all([client.call('send-alertmanager-alerts', { alerts }), sleep(1000)]);
      }
    }
    return sizeOf(join(folder, 'temporal', 'temporal.db'));
  }

  const before = await flap(WARM_UP_SECONDS);
  const perSecond = ((await flap(SECONDS)) - before) / SECONDS;
  const [firings] = await db.column<number>`select count(*) from rule_firings`;
  const gigabytes = (perSecond * RETENTION_SECONDS) / 1e9;
  console.log(`The rule fired ${firings} times. Temporal grew by ${Math.round(perSecond)} bytes a second,`);
  console.log(`which is ${gigabytes.toFixed(2)} GB over its retention of 30 days.`);
}
