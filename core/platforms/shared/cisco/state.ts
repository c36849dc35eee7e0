import type {
  BgpPeer,
  InterfaceState,
  OspfInterface,
  RouteState,
  RouteTable,
} from '../../types/network-state';
import type { NodeAccess, StateReaders } from '../../types/state';
import {
  dottedArea,
  fromCommand,
  MAX_ROUTES,
  numberIn,
  ospfNeighbourTable,
  plainWord,
  toBgpPeer,
  toInterfaceState,
} from '../state';
import { blocksOf, fieldsOf, linesOf, matchedValues, rowsOf } from '../text';
import { ADDRESS } from '../topology';

const HEADING = /^\S+ is (?:up|down|admin|reset|deleted|dormant|standby)/;

function parseInterfaces(text: string): InterfaceState[] {
  return blocksOf(text, HEADING).map((block) => {
    const fields = fieldsOf(block, {
      name: /^(\S+) is /,
      state: [/^\S+ is (?:down \()?(administratively down)/i, /line protocol is (\w+)/, /^\S+ is (\w+)/],
      description: /^ +Description: (.*)/,
      mac: /address(?: is|:) +(\w{4}\.\w{4}\.\w{4})/,
      mtu: /\bMTU (\d+) bytes/,
      duplex: /^ +(full|half)[- ]duplex/i,
      inErrors: /(\d+) input error/,
      outErrors: /(\d+) output error/,
      inDrops: [/Input queue: \d+\/\d+\/(\d+)/, /(\d+) input discard/],
      outDrops: [/Total output drops: (\d+)/, /(\d+) output discard/],
      linkChanges: [/(\d+) link status changes/, /(\d+) interface resets/],
    });
    return toInterfaceState(
      fields,
      matchedValues(block, /(?:Internet|Secondary) address(?: is|\(es\):)? ([\d.]+\/\d+)/i),
    );
  });
}

/** A long address or AS number pushes the rest of its row onto the next line. EOS may put a description first. */
function parseBgp(text: string): BgpPeer[] {
  const { localAs } = fieldsOf(text, { localAs: /local AS number ([\d.]+)/ });
  const row = new RegExp(
    String.raw`(?:^| )(?<peer>${ADDRESS}|[\da-f]+:[\da-f:]+) +4 +(?<as>[\d.]+) +(?:\d+ +){4,5}\S*(?:[:a-z]\S*) +(?<status>.+)`,
    'i',
  );
  const peers = rowsOf(text.replace(/\n {6,}(?=\d)/g, ' '), row).map((fields) => toBgpPeer(fields, localAs));
  return [...new Map(peers.map((peer) => [peer.peer, peer])).values()];
}

function parseOspfInterfaces(text: string): OspfInterface[] {
  return blocksOf(text, /^ ?\S+ is (?:up|down|admin)/).flatMap((block) => {
    const { name, area, address, routerId, type, hello, dead, cost } = fieldsOf(block, {
      name: /^ ?(\S+) is /,
      area: /\barea ([\d.]+)/i,
      address: /address ([\d.]+\/\d+)/i,
      routerId: /Router ID ([\d.]+), Network/,
      type: /Network type ([\w-]+)/i,
      hello: /Hello (\d+),/,
      dead: /Dead (\d+),/,
      cost: /\bcost:? (\d+)/i,
    });
    if (!name || !area) return [];
    return {
      name,
      area: dottedArea(area),
      address,
      routerId,
      networkType: type && plainWord(type).replace('p2p', 'pointtopoint'),
      helloSeconds: numberIn(hello),
      deadSeconds: numberIn(dead),
      cost: numberIn(cost),
      passive: /passive interface/i.test(block),
    };
  });
}

const PROTOCOLS: Record<string, string> = {
  C: 'connected',
  L: 'local',
  S: 'static',
  B: 'bgp',
  O: 'ospf',
  D: 'eigrp',
  R: 'rip',
  i: 'isis',
  I: 'isis',
  direct: 'connected',
};
const STARTS_ROUTE = new RegExp(
  String.raw`^ ?(?:([A-Za-z])[A-Za-z\d*>+%& ]{0,8}[ *>])?(${ADDRESS})(/\d\d?)?(?:[ ,]|$)`,
);
const PORT = /, ([A-Za-z][A-Za-z-]*\d[\d/.:]*)(?:,|$)/;

/** IOS prints a shared prefix length once, above the subnets. NX-OS names the protocol on each next hop's line. */
function parseRoutes(text: string): RouteState[] {
  const routes: RouteState[] = [];
  let sharedLength = '';
  for (const line of linesOf(text)) {
    sharedLength = /(\/\d+) is subnetted/.exec(line)?.[1] ?? sharedLength;
    if (/subnetted|^Gateway|^ +via /.test(line) && !/^ {8,}via /.test(line)) continue;
    const [, code = '', network, length = sharedLength] = STARTS_ROUTE.exec(line) ?? [];
    if (network)
      routes.push({
        prefix: network + length,
        type: 'unicast',
        protocol: PROTOCOLS[code] ?? code,
        nextHops: [],
      });
    const route = routes.at(-1);
    if (!route || !/via |directly connected|is a summary/.test(line)) continue;
    const named = /\], \S+, ([a-z]+)/.exec(line)?.[1];
    // A loopback address of NX-OS is listed as local, and then as direct.
    if (named && route.protocol === 'local') route.nextHops = [];
    if (named && ['', 'local'].includes(route.protocol)) route.protocol = PROTOCOLS[named] ?? named;
    const address =
      route.protocol === 'connected' ? undefined : new RegExp(`via (${ADDRESS})`).exec(line)?.[1];
    if (/\bNull0\b/.test(line)) route.type = 'blackhole';
    else route.nextHops.push({ address, interface: PORT.exec(line.replace(/, [a-z]+-\d+\b.*/, ''))?.[1] });
  }
  return routes.filter(({ protocol }) => protocol !== 'local');
}

/** The table is counted first, because listing a full Internet table takes minutes. */
async function readRoutes(node: NodeAccess, connected: string): Promise<RouteTable | undefined> {
  const summary = (await node.run('show ip route summary')) ?? '';
  const [, networks, subnets = 0] =
    /^ *Total(?: Routes| number of routes:)? +(\d+)(?: +(\d+))?/m.exec(summary) ?? [];
  const isSmall = Number(networks) + Number(subnets) <= MAX_ROUTES;
  const commands = isSmall ? ['show ip route'] : [`show ip route ${connected}`, 'show ip route static'];
  const texts = await Promise.all(commands.map((command) => node.run(command)));
  if (texts.includes(undefined)) return undefined;
  return {
    routes: texts.flatMap((text) => parseRoutes(text ?? '')).slice(0, MAX_ROUTES),
    partial: isSmall ? undefined : true,
  };
}

/** NX-OS has its own word for connected routes. */
export function ciscoState(connected = 'connected'): StateReaders {
  return {
    interfaces: fromCommand('show interface', parseInterfaces),
    routes: (node) => readRoutes(node, connected),
    bgp: fromCommand('show ip bgp summary', parseBgp),
    ospfInterfaces: fromCommand('show ip ospf interface', parseOspfInterfaces),
    ospfNeighbours: ospfNeighbourTable(
      'show ip ospf neighbor',
      new RegExp(
        String.raw`^ *(?<routerId>${ADDRESS}) .*?\d +(?<state>2?[A-Z][A-Z\d-]+)(?:/ *\S+)? +\S+ +(?<address>${ADDRESS}) +(?<name>\S+)`,
      ),
    ),
  };
}
