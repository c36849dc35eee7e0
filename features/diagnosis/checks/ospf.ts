import type { OspfInterface, Snapshot } from '../../snapshots';
import { linesUnder } from '../configuration';
import { atPort, type Finding, topic } from '../finding';
import { groupBy, isRouter, type Network, nameOf, type Port } from '../network';
import { describeVerdict, verdictsAt } from '../path/filter';
import { type Evidence, weightOfEnd } from './check';
import { farEnd } from './interfaces';

const kind = 'routing-session';

function ospfOn({ node, name }: Port): OspfInterface | undefined {
  return node.ospfInterfaces?.find((one) => one.name === name);
}

function areaType(port: Port): string {
  const area = ospfOn(port)?.area ?? '';
  const spellings = [area, area.replace(/^0\.0\.0\./, '')];
  const types = linesUnder(port.node, 'router ospf').map((line) => /^area (\S+) (stub|nssa)/.exec(line));
  return types.find((found) => spellings.includes(found?.[1] ?? ''))?.[2] ?? 'normal';
}

function authenticationOn(port: Port): string {
  const line = linesUnder(port.node, `interface ${port.name}`).find((one) =>
    /^ip ospf authentication(?: |$)/.test(one),
  );
  return line ? (line.split(' ')[3] ?? 'simple') : (ospfOn(port)?.authentication ?? 'none');
}

const MUST_AGREE: Record<string, (port: Port) => string | number | undefined> = {
  area: (port) => ospfOn(port)?.area,
  'hello interval': (port) => ospfOn(port)?.helloSeconds,
  'dead interval': (port) => ospfOn(port)?.deadSeconds,
  'network type': (port) => ospfOn(port)?.networkType,
  'area type': areaType,
  authentication: authenticationOn,
};

function whereOn(near: Port, far: Port): Pick<Finding, 'node' | 'component' | 'topics' | 'kind'> {
  const where = atPort(near, far);
  return {
    ...where,
    kind,
    topics: [...where.topics, topic.protocol(near.node, 'ospf'), topic.protocol(far.node, 'ospf')],
  };
}

/** Why the far end of a link sends no hellos. */
function* silentEnd(near: Port, far: Port): Iterable<Finding> {
  const { node } = far;
  const where = whereOn(far, near);
  if (
    node.platform === 'frr' &&
    !node.ospfInterfaces?.length &&
    node.daemons?.every(({ name }) => name !== 'ospfd')
  ) {
    const summary = `ospfd is not running, although ${nameOf(near)} runs OSPF towards it.`;
    yield {
      ...where,
      component: 'ospfd',
      kind: 'service-down',
      summary,
      weight: 78,
      topics: [...where.topics, topic.services(node)],
    };
  } else if (ospfOn(far)?.passive) {
    yield { ...where, summary: `${far.name} is passive in OSPF, but ${nameOf(near)} is not.`, weight: 76 };
  } else if (node.ospfInterfaces?.length) {
    yield { ...where, summary: `${far.name} does not run OSPF, but ${nameOf(near)} does.`, weight: 72 };
  }
}

function* checkLink(active: Port[], near: Port, far: Port): Iterable<Finding> {
  const where = whereOn(near, far);
  const neighbours = near.node.ospfNeighbours?.filter((one) => one.interface === near.name);
  const neighbour = neighbours?.find(({ routerId }) => routerId === ospfOn(far)?.routerId) ?? neighbours?.[0];
  const isUp = !neighbours || ['Full', '2-Way'].includes(neighbour?.state ?? '');
  if (!active.includes(far)) {
    if (!isUp) yield* silentEnd(near, far);
    return;
  }
  for (const [what, valueOn] of Object.entries(MUST_AGREE)) {
    const [own, other] = [valueOn(near), valueOn(far)];
    if (own === undefined || other === undefined || own === other || (isUp && what.startsWith('auth')))
      continue;
    const summary = `${near.name} has the OSPF ${what} ${own}, but ${nameOf(far)} has ${other}.`;
    yield { ...where, summary, ...weightOfEnd(own, other, active.map(valueOn)) };
  }
  const [cost = 0, farCost = 0] = [near, far].map((end) => ospfOn(end)?.cost);
  if (farCost > 0 && cost > farCost) {
    const summary = `${near.name} has the OSPF cost ${cost}, but ${nameOf(far)} has ${farCost}.`;
    yield { ...atPort(near), kind: 'routing-policy', summary, weight: 50, role: 'oddity' };
  }
  if (isUp) return;
  const state = neighbour ? `is stuck in ${neighbour.state}` : 'is missing';
  yield {
    ...where,
    summary: `The OSPF neighbour ${far.node.node} on ${near.name} ${state}.`,
    weight: 50,
    role: 'effect',
  };

  const hello = {
    protocol: 'ospf',
    destination: '224.0.0.5',
    sourcePort: '0',
    destinationPort: '0',
    state: 'new',
  };
  const [own, other] = [near, far].map((end) => end.addresses[0]?.split('/')[0]);
  const drop = [
    ...verdictsAt(near.node, ['ingress', 'prerouting', 'input'], {
      ...hello,
      source: other,
      inInterface: near.name,
    }),
    ...verdictsAt(near.node, ['output', 'postrouting'], { ...hello, source: own, outInterface: near.name }),
  ].find(({ action }) => action === 'drop');
  if (drop) {
    const summary = `OSPF packets on ${near.name} are dropped by ${describeVerdict(drop)}.`;
    yield { ...where, component: drop.chain.name, kind: 'firewall', summary, weight: drop.certain ? 80 : 55 };
  }
}

function* duplicateIds(network: Network): Iterable<Finding> {
  const idOf = ({ ospfInterfaces }: Snapshot): string[] =>
    ospfInterfaces?.flatMap(({ routerId }) => routerId ?? []) ?? [];
  for (const [id, nodes] of groupBy(network.nodes, idOf)) {
    for (const node of nodes.length > 1 ? nodes : []) {
      const summary = `Its OSPF router id ${id} is also that of ${nodes.find((other) => other !== node)?.node}.`;
      const topics = nodes.map((one) => topic.protocol(one, 'ospf'));
      yield {
        node,
        component: `router-id ${id}`,
        kind,
        summary,
        weight: network.owns(node, id) ? 55 : 76,
        topics,
      };
    }
  }
}

export function* checkOspf({ network }: Evidence): Iterable<Finding> {
  const active = network.ports.filter(
    (port) => port.state === 'up' && ospfOn(port) && !ospfOn(port)?.passive,
  );
  for (const near of active) {
    const routers = network
      .peersOf(near)
      .filter((far) => far.state === 'up' && (isRouter(far.node) || far.node.platform === 'frr'));
    // On a shared subnet, a router that takes no part in OSPF is normal.
    for (const far of routers)
      if (farEnd(network, near) || active.includes(far)) yield* checkLink(active, near, far);
  }
  yield* duplicateIds(network);
}
