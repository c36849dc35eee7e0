import { z } from 'zod';
import { Refusal } from '../../../core/common/errors';
import { pluralize } from '../../../core/common/text';
import { MAX_NODES } from '../../import';
import { bareToken, type SourceClient } from '../client';
import type { SourceQuery } from '../confine';
import { orRecordProblem, type Product, refuseTooMany, type SourceLink, type SourceNode } from '../snapshot';

const DEVICES = '/api/dcim/devices/';
const MACHINES = '/api/virtualization/virtual-machines/';
/** Devices and virtual machines are numbered apart, so a machine's id is stored with this before it. */
export const MACHINE_PREFIX = 'vm-';
const PAGE_SIZE = 1000;
const MAX_INTERFACES = 500_000;
const PAGING = ['limit', 'offset', 'start', 'ordering', 'brief', 'fields', 'omit', 'format'];

const named = z.object({ name: z.string(), slug: z.string() }).nullish();

const device = z.object({
  id: z.int(),
  name: z.string().nullable(),
  status: z.object({ value: z.string() }),
  primary_ip: z.object({ address: z.string() }).nullable(),
  platform: named,
  site: named,
  role: named,
  // The name of `role` before NetBox 3.6.
  device_role: named,
});

/** A path may also end at a circuit or a provider's network, which has no device. */
const endpoint = z.object({
  name: z.string().nullish(),
  device: z.object({ id: z.int(), name: z.string().nullable() }).optional(),
});
const connectedInterface = endpoint.extend({
  id: z.int(),
  connected_endpoints: z.array(endpoint).nullable(),
});

/** A v2 token (NetBox 4.5) is `nbt_<key>.<secret>` and goes as a bearer. Older servers know only `Token`. */
export function signedIn(client: SourceClient): SourceClient {
  const token = bareToken(client.login.token ?? '');
  if (!token) return client;
  return client.sending({ Authorization: `${token.startsWith('nbt_') ? 'Bearer' : 'Token'} ${token}` });
}

function filterOf({ source }: SourceClient): SourceQuery {
  const filter = new URLSearchParams(source.settings.filter);
  for (const name of PAGING) filter.delete(name);
  return Object.fromEntries([...filter.keys()].map((name) => [name, filter.getAll(name)]));
}

/**
 * Pages by id. With offsets, a deletion between two pages would hide a device that still exists,
 * and behind a proxy the `next` link often names the wrong host.
 */
async function readAll<Item extends { id: number }>(
  client: SourceClient,
  path: string,
  item: z.ZodType<Item>,
  query: SourceQuery,
  most: [noun: string, count: number] = ['node', MAX_NODES],
): Promise<Item[]> {
  const page = z.object({ count: z.int(), results: z.array(item) });
  const items: Item[] = [];
  for (;;) {
    const after = items.at(-1)?.id;
    const paging = { limit: PAGE_SIZE, ordering: 'id', id__gt: after ?? query.id__gt };
    const { count, results } = await client.json(page, path, { query: { ...query, ...paging } });
    refuseTooMany(items.length + count, ...most);
    const ascends = results.every(({ id }, index) => id > (results[index - 1]?.id ?? after ?? 0));
    if (!ascends || (count > 0 && results.length === 0)) {
      throw new Refusal('unavailable', `${client.source.name} did not page ${path} as it was asked to`);
    }
    for (const result of results) items.push(result);
    if (results.length >= count) return items;
  }
}

async function readNodes(client: SourceClient, path: string, prefix: string): Promise<SourceNode[]> {
  // Rendering config contexts is most of the work of listing devices.
  const found = await readAll(client, path, device, { ...filterOf(client), exclude: 'config_context' });
  return found.map(({ id, name, status, primary_ip, platform, site, role, device_role }) => ({
    id: `${prefix}${id}`,
    name: name ?? '',
    address: primary_ip?.address.split('/')[0],
    platformNames: [platform?.slug, platform?.name],
    site: site?.name,
    role: (role ?? device_role)?.slug,
    status: status.value,
  }));
}

/** Reads interfaces, not cables, because only interfaces name the far end behind patch panels. */
async function readLinks(client: SourceClient): Promise<SourceLink[]> {
  const query = { connected: true, fields: 'id,name,device,connected_endpoints' };
  const most: [string, number] = ['connected interface', MAX_INTERFACES];
  const interfaces = await readAll(client, '/api/dcim/interfaces/', connectedInterface, query, most);
  const endOf = ({ name, device }: z.output<typeof endpoint>): SourceLink[0] => ({
    nodeId: device && String(device.id),
    name: device?.name,
    port: name,
  });
  return interfaces.flatMap((near) =>
    (near.connected_endpoints ?? []).map((far): SourceLink => [endOf(near), endOf(far)]),
  );
}

export const netbox: Product = {
  async test(client) {
    const query = { ...filterOf(client), limit: 1, brief: true };
    const { count } = await signedIn(client).json(z.object({ count: z.int() }), DEVICES, { query });
    return `NetBox lists ${pluralize(count, 'device')}.`;
  },

  async snapshot(anonymous) {
    const client = signedIn(anonymous);
    const devices = await readNodes(client, DEVICES, '');
    const machines = client.source.settings.virtualMachines
      ? await readNodes(client, MACHINES, MACHINE_PREFIX)
      : [];
    const problems: string[] = [];
    const links = (await orRecordProblem(problems, readLinks(client))) ?? [];
    return { nodes: [...devices, ...machines], links, problems };
  },
};
