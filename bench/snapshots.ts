import type { Db } from '../core/store/db';
import { Sql } from '../core/store/sql';
import { ExamNetwork } from '../lab/exam/network';
import { startSshd } from '../lab/sshd';
import { atEnd, report, startServers, startSubject, timed } from './support';

const ESTATE = 10_000;
/** The tables are filled for this many nodes, half routers and half servers, and their size is multiplied. */
const FILLED = 200;
const DAYS = 90;
const CHANGES_A_DAY = 10;
const BACKUPS = 13;

/** Times snapshots of 60 real nodes, and measures the disk from copies of what they and this machine gave. */
export async function run(): Promise<void> {
  const { env, db } = await startServers();
  const { client } = await startSubject(() => ({}), env);
  await client.call('change-setting', { name: 'Snapshots.IntervalHours', value: 0 });
  const add = async (name: string, platform: 'frr' | 'linux', ssh: object): Promise<number> =>
    (await client.call('create-object', { class: 'node', name, address: '127.0.0.1', platform, ssh })).id;

  const network = new ExamNetwork('large');
  atEnd(() => network.stop());
  await network.restore();
  const { routers, hosts } = network.topology;
  const routerIds: number[] = [];
  for (const router of routers) routerIds.push(await add(router.name, 'frr', network.node(router).ssh));
  for (const host of hosts) await add(host.name, 'linux', network.node(host).ssh);

  const size = `${routers.length} routers and ${hosts.length} hosts`;
  await report(`${size}: first snapshot, with logins`, 1, () =>
    timed(() => client.call('take-snapshots', {})),
  );
  await report(`${size}: what-changed`, 3, () => timed(() => client.call('what-changed', {})));
  const { items, gaps } = await client.call('what-changed', { since: 'now' });
  console.log(`Differences in the healthy network: ${items.length}. Gaps: ${JSON.stringify(gaps)}`);
  for (const { node, summary } of (await client.call('what-changed', { refresh: false })).items)
    console.log(`  ${node} ${summary}`);

  for (const router of routers.slice(0, 2))
    await network.node(router).vtysh('configure', `interface ${router.ports[0]?.name}`, 'shutdown');
  const sshd = await startSshd();
  atEnd(sshd.stop);
  const { port, username, privateKey } = sshd;
  const serverId = await add('this-machine', 'linux', { port, username, privateKey });
  await client.call('take-snapshots', {});
  await measureDisk(db, routerIds[0] ?? 0, serverId);
}

async function measureDisk(db: Db, routerId: number, serverId: number): Promise<void> {
  await db.run`
    insert into objects (class, name, parent_id, path, managed, description)
    select 'node', 'copy-' || n, 1, '{1}', false, case when n % 2 = 0 then ${routerId}::text else ${serverId}::text end
    from generate_series(1, ${FILLED}) n`;
  const copies = `(select id as copy, description::integer as node_id from objects where name like 'copy-%') copies`;
  const fills = {
    snapshots: `(node_id, content) select copy, content from snapshots join ${copies} using (node_id)`,
    software_packages: `(node_id, name, version) select copy, name, version from software_packages join ${copies} using (node_id)`,
    config_backups: `(node_id, lines, content) select copy, lines, content
      from (select distinct on (node_id) * from config_backups) latest join ${copies} using (node_id), generate_series(1, ${BACKUPS})`,
    state_changes: `(node_id, last_seen_at, first_seen_at, part, nature, component, key, before, after)
      select copy, last_seen_at, first_seen_at, part, nature, component, key, before, after
      from ${copies}, (select * from generate_series(1, ${DAYS * CHANGES_A_DAY}) n, state_changes order by n limit ${DAYS * CHANGES_A_DAY}) seen`,
  };
  for (const [table, fill] of Object.entries(fills)) {
    const bytes = async (): Promise<number> =>
      (await db.column<number>`select pg_total_relation_size(${table}::text::regclass)`)[0] ?? 0;
    const before = await bytes();
    const rows = await db.run`${new Sql([`insert into ${table} ${fill}`], [])}`;
    const added = (await bytes()) - before;
    const megabytes = Math.round((added * ESTATE) / FILLED / 1e6);
    console.log(`${table}: ${Math.round(added / rows)} bytes a row, ${megabytes} MB for ${ESTATE} nodes`);
  }
}
