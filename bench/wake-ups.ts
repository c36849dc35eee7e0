import pLimit from 'p-limit';
import { compare, secondsOf, startInstantModel, startServers, startSubject, until } from './support';

const OPERATORS = 1000;
const SITES_WITH_ALARMS = 10;
const ALERTS_A_REQUEST = 100;
const ALERTS = 10_000;

/** Counts the runs that a storm at a few sites starts, when each of 1,000 sites has an operator of its own. */
export async function run(): Promise<void> {
  const [{ env, db }, model] = [await startServers(), await startInstantModel()];
  const { client } = await startSubject(model, env);
  const report = { explanation: 'All is quiet.', nextRunSeconds: 3600, onlyIfChanged: true };
  model.script = () => ({ calls: [{ name: 'finish-iteration', arguments: report }] });

  const sites = Array.from({ length: OPERATORS }, (_, n) => `site-${n}`);
  await pLimit(4).map(sites, async (name) => {
    const { id } = await client.call('create-object', { class: 'container', name });
    await client.call('create-object', {
      class: 'node',
      name: `${name}-edge`,
      parentId: id,
      address: '127.0.0.1',
    });
    await client.call('create-operator', { name, containerId: id, enabled: false, minInterval: 1 });
  });
  // A first iteration of each would take minutes, so they are stored as if they had just had it.
  await db.run`
    update operators set enabled = true, iteration = 1, asleep_since = now(), chosen_delay = 3600,
      last_ended_at = now() - interval '1 minute', last_full_look_at = now()`;

  const took = await secondsOf(async () => {
    for (let sent = 0; sent < ALERTS; sent += ALERTS_A_REQUEST) {
      const alerts = Array.from({ length: ALERTS_A_REQUEST }, (_, n) => ({
        status: 'firing',
        labels: {
          alertname: 'LinkDown',
          instance: `${sites[n % SITES_WITH_ALARMS]}-edge`,
          link: `${sent + n}`,
          severity: 'major',
        },
      }));
      await client.request('/v1/intake/alertmanager', {
        method: 'POST',
        headers: { 'Content-Type': 'application/json' },
        body: JSON.stringify({ alerts }),
      });
    }
    await until(
      () => db.first`
        select where (select count(*) from operators where iteration > 1) >= ${SITES_WITH_ALARMS}
          and not exists (select from operators where alerted or current_run_id is not null)
          and not exists (select from outbox) and not exists (select from runs where ended_at is null)`,
      500,
    );
  });

  const { woken, needless, runs } = await db.one<{ woken: number; needless: number; runs: number }>`
    select count(*) as woken, (select count(*) from runs) as runs,
      count(*) filter (where not exists (
        select from alarms join objects on objects.id = object_id where container_id = any(path))) as needless
    from operators where exists (select from executions where operator_id = operators.id)`;
  compare(`Operators woken by a storm at ${SITES_WITH_ALARMS} sites, against all of them`, {
    ours: woken,
    baseline: OPERATORS,
    unit: 'woken',
    target: OPERATORS / SITES_WITH_ALARMS,
  });
  console.log(`${ALERTS} alerts started ${runs} runs in ${took}. Woken without an alarm: ${needless}`);
}
