import { readersOf } from '../../core/platforms';
import { isValidRoute } from '../../core/platforms/shared/topology';
import type { Route } from '../../core/platforms/types/readers';
import { json } from '../../core/store/sql';
import type { InventoryPart, Walker } from '../inventory';

const IP_CIDR_ROUTE_TYPE = '1.3.6.1.2.1.4.24.4.1.6';
const ROUTE_TYPE = { local: 3, remote: 4 };

/** The index is destination, mask, type of service and next hop. */
async function fromForwardMib(walk: Walker): Promise<Route[]> {
  const routes = [...(await walk(IP_CIDR_ROUTE_TYPE))].flatMap(([index, { value }]) => {
    if (value !== ROUTE_TYPE.local && value !== ROUTE_TYPE.remote) return [];
    const arcs = index.split('.');
    const maskBits = arcs.slice(4, 8).flatMap((octet) => Number(octet).toString(2).match(/1/g) ?? []);
    return {
      prefix: `${arcs.slice(0, 4).join('.')}/${maskBits.length}`,
      nextHop: value === ROUTE_TYPE.remote ? arcs.slice(9).join('.') : undefined,
    };
  });
  return routes.filter(isValidRoute);
}

export const routes: InventoryPart<Route> = {
  name: 'routes',
  commands: readersOf('routes'),
  snmp: fromForwardMib,
  saysNone: (text) => !/\d\/\d/.test(text),
  async store(tx, nodeId, rows) {
    await tx.run`delete from routes where node_id = ${nodeId}`;
    await tx.run`
      insert into routes select ${nodeId}, network(prefix), "nextHop", coalesce(metric, 0)
      from jsonb_to_recordset(${json(rows)}) as told(prefix inet, "nextHop" inet, metric bigint)`;
  },
};
