import { pathOf } from '../../client';
import { pollDueNodes, pollInterval } from '../../core/estate/polling';
import type { Db } from '../../core/store/db';
import { timed } from '../support';
import { type Group, type Pass, type Row, rowOf } from './rows';

const USUAL_NODES = 1000;

function addressOf(n: number): string {
  return `127.3.${n >> 8}.${n & 255}`;
}

const INVENTORIES: Record<string, [head: string, node: (n: number) => string]> = {
  CSV: ['name,ip,os,site,user,password', (n) => `n${n},${addressOf(n)},ios,place ${n % 100},ops,word-${n}`],
  'Ansible INI': ['[edge]', (n) => `n${n} ansible_host=${addressOf(n)} ansible_network_os=ios`],
  'Ansible YAML': ['edge:\n  hosts:', (n) => `    n${n}:\n      ansible_host: ${addressOf(n)}`],
  'OpenSSH config': ['Host n*\n Port 2222', (n) => `Host n${n}\n HostName ${addressOf(n)}`],
};

/** A dry run does all the work of an import, and can be repeated. */
function importRows({ user, scale }: Pass): Row[] {
  const nodes = USUAL_NODES * scale;
  return Object.entries(INVENTORIES).map(([format, [head, node]]) => {
    const body = [head, ...Array.from({ length: nodes }, (_, n) => node(n))].join('\n');
    return rowOf(`Import ${nodes.toLocaleString('en')} nodes from ${format}`, async () => {
      const response = await user.client.request(pathOf('import-nodes', { dryRun: true }), {
        method: 'POST',
        body,
      });
      await response.text();
    });
  });
}

/** Every node refuses the connection. The setting is changed behind the server's back, so that it does not join in. */
async function timePolling(db: Db): Promise<number> {
  await db.run`update reachability set taken_at = now() - interval '2 minutes'`;
  await db.run`update settings set value = '60' where name = ${pollInterval.name}`;
  const took = await timed(async () => {
    while ((await pollDueNodes(db, new AbortController().signal)).more);
  });
  await db.run`update settings set value = '0' where name = ${pollInterval.name}`;
  return took;
}

export const bulk: Group = {
  name: 'Bulk work',
  samples: 1,
  rows(pass) {
    if (pass.user.name !== 'admin') return [];
    const polling = { name: 'Poll every node', sample: () => timePolling(pass.estate.db) };
    return [...importRows(pass), ...(pass.scale === 1 ? [polling] : [])];
  },
};
