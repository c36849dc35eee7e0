import { isIP } from 'node:net';
import { portKey } from '../../core/common/network-names';
import type { Db } from '../../core/store/db';
import { NODE_OF_OBJECT } from './story/links';

/** Only an alarm about a link or a session names its other end. In other alarms, a host's name means something else. */
const ABOUT_A_SESSION = /bgp|ospf|bfd|is-?is\b|\bldp|vrrp|ipsec|tunnel|peer|neighbou?r|adjacen|session|link/i;
const WORD = /[\w.:/-]+/g;
const MAX_WORDS = 100;

/** The labels in which monitoring systems name a port or a peer. */
const NAMING_LABEL = '^(if_?(name|descr)|interface|port|device|(bgp_?)?peer.*|neighbou?r.*|remote.*)$';

interface Alarm {
  id: number;
  nodeId: number;
  text: string;
}

/**
 * By alarm id, the cause keys that an alarm shares with the alarms at the other end of its link or session. It names
 * that end by a local port, or by the peer's address or name. A dead node cannot report its own end, so any alarm of
 * such a node counts.
 */
export async function farEndCauses(db: Db, alarmIds: number[]): Promise<Map<number, string[]>> {
  const alarms = await db.all<Alarm>`
    select alarms.id, ${NODE_OF_OBJECT} as node_id,
      concat_ws(' ', case when class = 'interface' then name end, left(message, 1000), (
        select string_agg(key || ' ' || value, ' ') from jsonb_each_text(
          case when jsonb_typeof(details->'labels') = 'object' then details->'labels' else details end)
        where key ~* ${NAMING_LABEL})) as text
    from alarms join objects on objects.id = object_id where alarms.id = any(${alarmIds}) and class <> 'container'`;
  if (alarms.length === 0) return new Map();
  const clues = alarms.map(cluesOf);
  const byPort = await peersByPort(db, clues);
  const byName = await nodesByName(db, [...new Set(clues.flatMap(({ names }) => names))]);
  const linksOfDead = await linksOfDeadNodes(db);
  return new Map(
    clues.map(({ id, nodeId, ports, names }) => {
      const named = [
        ...ports.map((port) => byPort.get(`${nodeId} ${port}`)),
        ...names.map((name) => byName.get(name)),
      ];
      const causes = named.flatMap((far) => {
        if (far === undefined || far === nodeId) return [];
        const link = `link:${Math.min(nodeId, far)}:${Math.max(nodeId, far)}`;
        return linksOfDead.has(far) ? [link, `source:${far}`] : [link];
      });
      return [id, [...causes, ...(linksOfDead.get(nodeId) ?? [])]];
    }),
  );
}

interface Clues extends Pick<Alarm, 'id' | 'nodeId'> {
  /** Words that may be a local port, and words that may be a peer's name or address. */
  ports: string[];
  names: string[];
}

function cluesOf({ id, nodeId, text }: Alarm): Clues {
  const words = (text.match(WORD) ?? []).slice(0, MAX_WORDS).map((word) => word.replace(/[.:]+$/, ''));
  const names = ABOUT_A_SESSION.test(text) ? words.map((word) => word.toLowerCase()) : [];
  return { id, nodeId, ports: words.map(portKey), names };
}

/** Keyed by node id and port. A neighbour that either end reports wins over the other end of a /30 or /31. */
async function peersByPort(db: Db, clues: Clues[]): Promise<Map<string, number>> {
  const nodeIds = clues.map(({ nodeId }) => nodeId);
  const ports = [...new Set(clues.flatMap((clue) => clue.ports))];
  const subnets = await db.column<{ nodeId: number; port: string }[]>`
    select json_agg(json_build_object('nodeId', parent_id, 'port', key))
    from interface_details join objects on id = object_id cross join unnest(addresses) as own
    where masklen(own) >= case family(own) when 4 then 30 else 126 end
      and exists (select from interface_details join objects on id = object_id where parent_id = any(${nodeIds}) and key = any(${ports}))
    group by network(own) having count(*) = 2 and bool_or(parent_id = any(${nodeIds}))`;
  const peers = new Map<string, number>();
  for (const [one, other] of subnets)
    if (one && other)
      peers.set(`${one.nodeId} ${one.port}`, other.nodeId).set(`${other.nodeId} ${other.port}`, one.nodeId);

  const cables = await db.all<{
    nodeId: number;
    localKey: string;
    peerId: number | null;
    portKey: string | null;
  }>`
    select node_id, local_key, peer_id, port_key from neighbour_peers
    where (node_id = any(${nodeIds}) and local_key = any(${ports})) or port_key = any(${ports})`;
  for (const { nodeId, localKey, peerId, portKey: farKey } of cables)
    if (peerId) peers.set(`${nodeId} ${localKey}`, peerId).set(`${peerId} ${farKey}`, nodeId);
  return peers;
}

/** A name or an address that several nodes have names none of them. */
async function nodesByName(db: Db, names: string[]): Promise<Map<string, number>> {
  if (names.length === 0) return new Map();
  const addresses = names.filter((name) => isIP(name) > 0);
  const found = await db.column<[string, number]>`
    select json_build_array(name, min(node_id)) from (
      select unnest(lookup_keys(name, aliases, address)) as name, id as node_id from objects
      where class = 'node' and lookup_keys(name, aliases, address) && ${names}::text[]
      union
      select host(own), parent_id from interface_details join objects on id = object_id cross join unnest(addresses) as own
      where ${addresses.length > 0} and host(own) = any(${addresses})) named
    group by name having count(*) = 1`;
  return new Map(found);
}

/** Every node that is down, with the links to it that recent alarms have named. */
async function linksOfDeadNodes(db: Db): Promise<Map<number, string[]>> {
  const dead = await db.column<number>`select node_id from reachability where state = 'down'`;
  const links = new Map(dead.map((nodeId): [number, string[]] => [nodeId, []]));
  if (dead.length === 0) return links;
  for (const cause of await db.column<string>`select distinct cause from incident_causes where cause like 'link:%'`)
    for (const end of cause.split(':').slice(1)) links.get(Number(end))?.push(cause);
  return links;
}
