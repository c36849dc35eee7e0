import { isIP } from 'node:net';
import { portKey } from '../../core/common/network-names';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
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
  const found = await db.all<{ id: number; causes: string[] }>`
    with given as (
      select * from jsonb_to_recordset(${json(alarms.map(cluesOf))})
        as given(id integer, "nodeId" integer, ports text[], names text[], addresses inet[])
    ), owners as materialized (
      select parent_id as owner, key, host(own) as host, network(own) as network,
        masklen(own) >= case family(own) when 4 then 30 else 126 end as is_point_to_point
      from interface_details join objects on id = object_id cross join unnest(addresses) as own
      where not own << '127.0.0.0/8' and own <> '::1'
    ), ends as (
      select given.id, "nodeId" as near, far from given cross join lateral (
        select peer_id from neighbour_peers where node_id = "nodeId" and local_key = any(ports)
        union
        select node_id from neighbour_peers where port_key = any(ports) and peer_id = "nodeId"
        union
        select id from objects where class = 'node' and names <> '{}' and lookup_keys(name, aliases, address) && names
      ) named (far)
      union
      select given.id, "nodeId", owner from given cross join unnest(given.addresses) as peer (address)
      join owners on owners.host = host(peer.address)
      union
      select given.id, "nodeId", theirs.owner from given
      join owners ours on ours.owner = "nodeId" and ours.key = any(ports) and ours.is_point_to_point
      join owners theirs on theirs.network = ours.network
    )
    select id, array_agg(cause) as causes from (
      select id, format('link:%s:%s', least(near, far), greatest(near, far)) as cause from ends where far <> near
      union
      select id, 'source:' || far from ends join reachability on node_id = far and state = 'down'
      union
      select given.id, cause from given join reachability on node_id = "nodeId" and state = 'down'
      join incident_causes on cause like 'link:%' and "nodeId"::text in (split_part(cause, ':', 2), split_part(cause, ':', 3))
    ) keys group by id`;
  return new Map(found.map(({ id, causes }) => [id, causes]));
}

function cluesOf({ id, nodeId, text }: Alarm): object {
  const words = (text.match(WORD) ?? []).slice(0, MAX_WORDS).map((word) => word.replace(/[.:]+$/, ''));
  const names = ABOUT_A_SESSION.test(text) ? words.map((word) => word.toLowerCase()) : [];
  return { id, nodeId, ports: words.map(portKey), names, addresses: names.filter((name) => isIP(name) > 0) };
}
