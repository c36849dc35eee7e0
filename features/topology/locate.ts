import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { pathAllows } from '../../core/access/visibility';
import { Refusal } from '../../core/common/errors';
import { asIp, asMac } from '../../core/common/network-names';
import { id, timestamp } from '../../core/common/schemas';
import { definitionOf, PLATFORMS } from '../../core/platforms';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import { vendorOf } from '../inventory';

const MAX_LISTED = 20;
const MACS_ON_A_QUIET_PORT = 4;

const switchPort = z.object({
  nodeId: id,
  node: z.string(),
  port: z.string(),
  vlan: z.int().nullable(),
  macsOnPort: z.int().describe('Many suggest a switch or hypervisor that is not a node'),
  seenAt: timestamp,
});
type SwitchPort = z.output<typeof switchPort>;

const owner = z.object({ nodeId: id, node: z.string(), interface: z.string().nullable() });
type Owner = z.output<typeof owner>;

const station = z.object({
  mac: z.string(),
  vendor: z.string().nullable().describe('Who registered the MAC address'),
  addresses: z.array(z.string()),
  edgePort: switchPort.nullable().describe('Where it is plugged in'),
  alsoSeenOn: z.array(switchPort).describe('Ports that only lead towards it'),
});

export const location = z.object({
  owners: z.array(owner).describe('Nodes whose own address it is'),
  stations: z
    .array(station)
    .describe('One for each MAC address. An IP address with several has a conflict or moved'),
});

/** A table of the nodes that the actor can see, as `node`. */
function visibleNodes(actor: Actor): Sql {
  return sql`(select id, name, address from objects where class = 'node' and ${pathAllows(actor, sql`path`)}) node`;
}

const PORTS = sql`(
  select parent_id as node_id, name, mac, addresses from interface_details join objects on id = object_id
  where state <> 'absent')`;

export async function locate(db: Db, actor: Actor, text: string): Promise<z.output<typeof location>> {
  const [mac, ip] = [asMac(text), asIp(text)];
  if (!mac && !ip) throw new Refusal('invalid', 'address: give one whole IP or MAC address');
  const macs = await db.column<string>`
    select mac::text from (
      select node_id, mac from arp_entries where address = ${ip}
      union select node_id, mac from ${PORTS} port where addresses @> array[${ip}::inet] and mac is not null
    ) known join ${visibleNodes(actor)} on node.id = node_id
    union select ${mac}::text where ${mac}::text is not null
    order by 1 limit ${MAX_LISTED}`;
  return {
    owners: await ownersOf(db, actor, { ip, mac }),
    stations: await Promise.all(macs.map((one) => describeStation(db, actor, one))),
  };
}

export function ownersOf(db: Db, actor: Actor, { ip, mac }: { ip?: string; mac?: string }): Promise<Owner[]> {
  return db.all<Owner>`
    select node_id, node.name as node, min(claims.name) as interface from (
      select node_id, name from ${PORTS} port where mac = ${mac} or addresses @> array[${ip}::inet]
      union all select id, null from objects where class = 'node' and lower(address) = ${ip}
    ) claims join ${visibleNodes(actor)} on node.id = node_id
    group by node_id, node.name order by node.name limit ${MAX_LISTED}`;
}

async function describeStation(db: Db, actor: Actor, mac: string): Promise<z.output<typeof station>> {
  const addresses = await db.column<string>`
    select distinct host(known.address) from (
      select node_id, address from arp_entries where mac = ${mac}
      union select node_id, unnest(addresses) from ${PORTS} port where mac = ${mac}
    ) known join ${visibleNodes(actor)} on node.id = node_id order by 1 limit ${MAX_LISTED}`;

  // Switches that the actor cannot see are included, or a port that leads to one would look like the edge port. Among
  // ports with few addresses, the newer table wins, because the station may have moved.
  const sightings = await db.all<SwitchPort & { trunk: boolean; visible: boolean }>`
    with sightings as (
      select seen.node_id, objects.name as node, seen.port, vlan, collected_at as seen_at,
        (select count(distinct mac) from mac_entries same
          where (same.node_id, same.port_key) = (seen.node_id, seen.port_key)) as macs_on_port,
        ${LEADS_TO_A_SWITCH} as trunk, ${pathAllows(actor, sql`path`)} as visible
      from mac_entries seen join objects on objects.id = seen.node_id
      join collections on collections.node_id = seen.node_id and part = 'mac table'
      where seen.mac = ${mac} /* The table was collected, so collected_at is not null. */)
    select * from sightings
    order by trunk, greatest(macs_on_port, ${MACS_ON_A_QUIET_PORT}),
      seen_at < max(seen_at) over () - interval '10 minutes', macs_on_port, seen_at desc, node_id`;

  const [best] = sightings;
  const ports = sightings.filter(({ visible }) => visible).map(({ trunk, visible, ...port }) => port);
  const edgePort = best?.visible && !best.trunk ? ports.shift() : undefined;
  return {
    mac,
    vendor: await vendorOf(mac),
    addresses,
    edgePort: edgePort ?? null,
    alsoSeenOn: ports.slice(0, MAX_LISTED),
  };
}

const SERVER_PLATFORMS = PLATFORMS.filter((platform) => definitionOf(platform).runsOnServer);

/**
 * A condition on `seen`: the neighbour on that port is a switch, and the address is not the switch's own. LLDP runs on
 * the members of a port channel, so a channel is recognised by having learned such a neighbour's address.
 */
const LEADS_TO_A_SWITCH = sql`exists (
  select from neighbour_peers heard join objects peer on peer.id = peer_id
  where heard.node_id = seen.node_id
    and (heard.local_key = seen.port_key or exists (
      select from mac_entries learned
      where (learned.node_id, learned.port_key, learned.mac) = (seen.node_id, seen.port_key, heard.mac)))
    and (peer.platform <> all(${SERVER_PLATFORMS}) or exists (select from mac_entries where node_id = peer.id))
    and heard.mac is distinct from seen.mac
    and not exists (select from ${PORTS} own where own.node_id = peer.id and own.mac = seen.mac))`;
