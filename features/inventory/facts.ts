import { z } from 'zod';
import type { Db } from '../../core/store/db';

const fact = z.string().nullable();

export const nodeFacts = z.object({ vendor: fact, model: fact, serial: fact, mac: fact, osVersion: fact });
export type NodeFacts = z.output<typeof nodeFacts>;

/**
 * Null where nothing was collected. It checks no rights. The MAC is that of the interface with the node's address, or
 * else of the first that is up and has an address. It is never that of a disabled interface.
 */
export function loadNodeFacts(db: Db, nodeId: number): Promise<NodeFacts> {
  return db.one<NodeFacts>`
    select vendor, os_version,
      coalesce(facts.model, chassis.model) as model, coalesce(facts.serial, chassis.serial) as serial,
      (select mac::text from objects port
        join interface_details on object_id = port.id join objects node on node.id = port.parent_id
        where node.id = ${nodeId} and mac is not null and state not in ('absent', 'disabled')
        order by exists (select from unnest(addresses) as own where host(own) = node.address) desc,
          state = 'up' desc, cardinality(addresses) > 0 desc, port.id
        limit 1) as mac
    from (select) as always
    left join node_facts facts on facts.node_id = ${nodeId}
    left join (
      select model, serial from hardware_components where node_id = ${nodeId} and chassis order by id limit 1
    ) chassis on true`;
}
