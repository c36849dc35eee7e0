import { isIPv4 } from 'node:net';
import { asIp, asMac } from '../../common/network-names';
import type { ArpEntry, CommandReader, MacEntry, Neighbour, Route } from '../types/readers';
import { blocksOf, fieldsOf, linesOf, rowsOf, type TextFields, valueIfKnown } from './text';

type Patterns = Partial<Record<keyof Neighbour, RegExp | RegExp[]>>;

/** A port id may be a MAC address or an index, and then the description is more often the port's name. */
export function normalizeNeighbour({
  port,
  portDescription,
  chassis,
  name,
  address,
  localPort,
}: Neighbour): Neighbour {
  const opaque = port === undefined || asMac(port) !== undefined || /^\d+$/.test(port);
  return {
    localPort,
    name: valueIfKnown(name) ?? (asMac(chassis) ? undefined : valueIfKnown(chassis)),
    chassis: asMac(chassis),
    address: asIp(address),
    port: opaque ? (portDescription ?? port) : port,
  };
}

export function neighboursFrom(
  command: string,
  parse: (text: string) => Neighbour[],
): CommandReader<Neighbour> {
  return {
    command,
    parse: (text) =>
      parse(text)
        .map(normalizeNeighbour)
        .filter(({ localPort, name, chassis }) => localPort && (name ?? chassis)),
  };
}

export function neighbourBlocks(
  command: string,
  start: RegExp,
  patterns: Patterns,
): CommandReader<Neighbour> {
  return neighboursFrom(command, (text) => blocksOf(text, start).map((block) => fieldsOf(block, patterns)));
}

/** Vendors print these fields under their LLDP names, and differ only in case, quotes and spacing. */
export const TLVS: Patterns = {
  chassis: /^[ -]*Chassis id *: *"?([^"]*)/i,
  port: /^[ -]*Port id *: *"?([^"]*)/i,
  portDescription: /^[ -]*Port Description *: *"?([^"]*)/i,
  name: /^[ -]*System Name *: *"?([^"]*)/i,
  address: /^ *(?:IP|Management Address(?: value)?) *: *(\S+)/i,
};

/** For output that names a port once, above all of its neighbours. */
export function neighbourSections(command: string, heading: RegExp, start: RegExp): CommandReader<Neighbour> {
  return neighboursFrom(command, (text) =>
    blocksOf(text, heading).flatMap((section) => {
      const port = fieldsOf(section, { localPort: heading });
      return blocksOf(section, start).map((block) => ({ ...fieldsOf(block, TLVS), ...port }));
    }),
  );
}

export const ADDRESS = /\d{1,3}(?:\.\d{1,3}){3}/.source;

const STARTS_ROUTE = new RegExp(`^ ?(?:[A-Za-z][A-Za-z\\d*>+% ]{0,8}[ *>])?(${ADDRESS})(/\\d\\d?)?[ ,]`);
const VIA = new RegExp(`(?:via|> to) (${ADDRESS})`);

export function isValidRoute({ prefix = '', nextHop }: Route): boolean {
  const [network = '', length] = prefix.split('/');
  return isIPv4(network) && Number(length) <= 32 && (nextHop === undefined || isIPv4(nextHop));
}

export function routesFrom(command: string, parse: (text: string) => Route[]): CommandReader<Route> {
  return { command, parse: (text) => parse(text).filter(isValidRoute) };
}

/**
 * Reads routes whose next hop is on the prefix's line or a later one. IOS prints a shared prefix length once,
 * above the subnets.
 */
export function parseRouteListing(text: string): Route[] {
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

export function firstOf(line: string, read: (word: string) => string | undefined): string | undefined {
  return line
    .split(/[\s=()]/)
    .map(read)
    .find(Boolean);
}

/** Every platform prints an entry as one line with one IP address and one MAC address. */
export function arpFrom(command: string): CommandReader<ArpEntry> {
  return {
    command,
    parse: (text) =>
      linesOf(text)
        .map((line) => ({ address: firstOf(line, asIp), mac: firstOf(line, asMac) }))
        .filter(({ address, mac }) => address && mac),
  };
}

export function macTableFrom(
  command: string,
  parse: RegExp | ((text: string) => TextFields[]),
): CommandReader<MacEntry> {
  return {
    command,
    parse: (text) =>
      (parse instanceof RegExp ? rowsOf(text, parse) : parse(text))
        .map(({ mac, vlan, port }) => ({ mac: asMac(mac), vlan, port }))
        .filter(({ mac }) => mac),
  };
}
