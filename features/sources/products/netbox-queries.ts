import { z } from 'zod';
import { Refusal } from '../../../core/common/errors';
import type { SourceClient } from '../client';
import { pickFields, type Row, rows } from '../rows';
import { MACHINE_PREFIX, signedIn } from './netbox';

interface List {
  path: string;
  fields: string;
  /** The filter that limits the list to one device. */
  device?: string;
  /** The same for one virtual machine, and its list if that is another. */
  machine?: [filter: string, path?: string];
}

const MACHINES = 'virtualization/virtual-machines';

const LISTS = {
  devices: {
    path: 'dcim/devices',
    fields:
      'name status role device_type platform serial asset_tag site location rack position cluster tenant primary_ip',
    device: 'id',
    machine: ['id', MACHINES],
  },
  interfaces: {
    path: 'dcim/interfaces',
    fields: 'device name type enabled mtu speed lag mode untagged_vlan tagged_vlans vrf connected_endpoints',
    device: 'device_id',
    machine: ['virtual_machine_id', 'virtualization/interfaces'],
  },
  addresses: {
    path: 'ipam/ip-addresses',
    fields: 'address status role vrf dns_name assigned_object',
    device: 'device_id',
    machine: ['virtual_machine_id'],
  },
  'virtual-machines': { path: MACHINES, fields: 'name status role platform site cluster tenant primary_ip' },
  prefixes: { path: 'ipam/prefixes', fields: 'prefix status role vrf vlan site scope tenant' },
  vlans: { path: 'ipam/vlans', fields: 'vid name status role group site tenant' },
  circuits: {
    path: 'circuits/circuits',
    fields: 'cid provider type status commit_rate termination_a termination_z',
  },
  sites: { path: 'dcim/sites', fields: 'name status region facility physical_address time_zone tenant' },
} satisfies Record<string, List>;

export const netboxList = z.enum(Object.keys(LISTS) as (keyof typeof LISTS)[]);

interface Query {
  list: keyof typeof LISTS;
  externalId?: string;
  text?: string;
  limit: number;
  /** The far end of a cable may be a node that the user cannot see. */
  withPeers: boolean;
}

const page = z.object({ count: z.int(), results: rows });

export async function queryNetbox(
  client: SourceClient,
  { list, externalId, text, limit, withPeers }: Query,
): Promise<{ items: Row[]; omitted?: number }> {
  const { path, fields, device, machine }: List = LISTS[list];
  const isMachine = externalId?.startsWith(MACHINE_PREFIX);
  const [filter, ownPath = path] = isMachine ? (machine ?? []) : [device];
  if (externalId && !filter)
    throw new Refusal('invalid', `node: The list of ${list} is not by node. Use text`);

  const query = {
    ...(externalId && filter && { [filter]: externalId.replace(MACHINE_PREFIX, '') }),
    q: text,
    limit,
    exclude: 'config_context',
  };
  const { count, results } = await signedIn(client).json(page, `/api/${ownPath}/`, { query });
  const shown = `${fields} description tags`
    .split(' ')
    .filter((name) => withPeers || name !== 'connected_endpoints');
  return {
    items: results.map((row) => pickFields(row, shown)),
    omitted: count - results.length || undefined,
  };
}
