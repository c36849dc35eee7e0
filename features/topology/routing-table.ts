import { isIPv4 } from 'node:net';
import { blocksOf, linesOf, routerosItems, rowsOf, type TextFields } from '../../core/platforms/shared/text';
import { json } from '../../core/store/sql';
import type { CommandReader, InventoryPart, Walker } from '../inventory/part';

/** IPv4, of the main table. One without a next hop is a network that the node is on. */
type Route = TextFields<'prefix' | 'nextHop' | 'metric'>;

const IP_CIDR_ROUTE_TYPE = '1.3.6.1.2.1.4.24.4.1.6';
const ROUTE_TYPE = { local: 3, remote: 4 };

const ADDRESS = /\d{1,3}(?:\.\d{1,3}){3}/.source;
const STARTS_ROUTE = new RegExp(`^ ?(?:[A-Za-z][A-Za-z\\d*>+% ]{0,8}[ *>])?(${ADDRESS})(/\\d\\d?)?[ ,]`);
const VIA = new RegExp(`(?:via|> to) (${ADDRESS})`);

function isValid({ prefix = '', nextHop }: Route): boolean {
  const [network = '', length] = prefix.split('/');
  return isIPv4(network) && Number(length) <= 32 && (nextHop === undefined || isIPv4(nextHop));
}

function reading(command: string, parse: (text: string) => Route[]): CommandReader<Route> {
  return { command, parse: (text) => parse(text).filter(isValid) };
}

function parseLinux(text: string): Route[] {
  return blocksOf(text, /^\S/).map((block) => {
    const [target = ''] = block.split(' ', 1);
    const prefix = target === 'default' ? '0.0.0.0/0' : target;
    return {
      prefix: prefix.includes('/') ? prefix : `${prefix}/32`,
      nextHop: / via (\S+)/.exec(block)?.[1],
      metric: / metric (\d{1,10})/.exec(block)?.[1],
    };
  });
}

/** A prefix, and on the same or the next lines the way there. IOS gives a length that subnets share only above them. */
function parseListing(text: string): Route[] {
  const routes: Route[] = [];
  let sharedLength = '';
  let open: Route | undefined;
  for (const line of linesOf(text)) {
    sharedLength = /(\/\d+) is subnetted/.exec(line)?.[1] ?? sharedLength;
    const [, network, length = sharedLength] = STARTS_ROUTE.exec(`${line} `) ?? [];
    if (network) open = { prefix: network + length };
    if (!open || /subnetted/.test(line)) continue;
    const direct = /directly connected|attached|\[(?:Direct|Local)\//.test(line);
    const nextHop = VIA.exec(line)?.[1];
    if (!direct && !nextHop) continue;
    if (!/null0/i.test(line)) routes.push({ ...open, nextHop: direct ? undefined : nextHop });
    open = undefined;
  }
  return routes;
}

function parseVrp(text: string): Route[] {
  const row = /^ *(?<prefix>[\d.]+\/\d+) +(?<protocol>\S+) +\d+ +\d+ +[A-Z ]*(?<nextHop>[\d.]+)/;
  return rowsOf(text, row).map(({ prefix, protocol, nextHop }) => ({
    prefix,
    nextHop: protocol === 'Direct' ? undefined : nextHop,
  }));
}

function parseRouteros(text: string): Route[] {
  return routerosItems(text)
    .filter(
      (item) =>
        item.flags?.includes('A') && (item['routing-table'] ?? item['routing-mark'] ?? 'main') === 'main',
    )
    .map((item) => ({
      prefix: item['dst-address'],
      nextHop: new RegExp(`^${ADDRESS}`).exec(item.gateway ?? '')?.[0],
    }));
}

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
  return routes.filter(isValid);
}

const listing = reading('show ip route', parseListing);

export const routes: InventoryPart<Route> = {
  name: 'routes',
  commands: {
    linux: reading('ip -4 route show', parseLinux),
    ios: listing,
    nxos: listing,
    eos: listing,
    // FRR also lists the routes that lost, which lack the mark `>`.
    frr: reading('show ip route', (text) => parseListing(text.replace(/^[A-Za-z] .*$/gm, ''))),
    junos: reading('show route table inet.0 active-path', parseListing),
    vrp: reading('display ip routing-table', parseVrp),
    routeros: reading('/ip route print terse without-paging', parseRouteros),
  },
  snmp: fromForwardMib,
  saysNone: (text) => !/\d\/\d/.test(text),
  async store(tx, nodeId, rows) {
    await tx.run`delete from routes where node_id = ${nodeId}`;
    await tx.run`
      insert into routes select ${nodeId}, network(prefix), "nextHop", coalesce(metric, 0)
      from jsonb_to_recordset(${json(rows)}) as told(prefix inet, "nextHop" inet, metric bigint)`;
  },
};
