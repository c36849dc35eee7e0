import type { InterfaceState, Mount, NodeState, PartName, RouteState, StateChange } from './types';

/**
 * One thing that is true of a node, without ages, counters or order, so that a healthy node always has the same
 * facts. An undefined value was not seen, and is not compared.
 */
export interface Fact extends Pick<StateChange, 'nature' | 'component' | 'key'> {
  value: string | undefined;
}

type Values = Record<string, string | number | boolean | undefined>;

function factsOf(nature: Fact['nature']): (component: string, values: Values) => Fact[] {
  return (component, values) =>
    Object.entries(values).map(([key, value]) => ({ nature, component, key, value: value?.toString() }));
}
const settings = factsOf('setting');
const states = factsOf('state');

const listOf = (items: (string | number)[]): string => items.toSorted().join(', ') || 'none';

/** The interfaces of containers, guests and dial-in sessions, which come and go. */
const PASSING_INTERFACE = /^(?:veth[\da-f]{7}|cali[\da-f]{11}|lxc[\da-f]{12}|(?:vnet|tap|ppp)\d)/;
const stays = (name = ''): boolean => !PASSING_INTERFACE.test(name);

function interfaceFacts(port: InterfaceState): Fact[] {
  const { name, state, bridgePort, countersRise: rise } = port;
  const errors = (rise?.inErrors ?? 0) + (rise?.outErrors ?? 0);
  return [
    ...settings(name, {
      admin: state === 'disabled' ? 'down' : 'up',
      mtu: port.mtu,
      addresses: listOf(port.addresses),
      description: port.description ?? 'none',
      master: port.master ?? port.vrf ?? 'none',
      vlan: port.vlan,
      vlans: bridgePort?.vlans && listOf(bridgePort.vlans),
      'untagged vlan': bridgePort?.untagged,
      // A bridge takes the address of one of its ports.
      mac: port.kind === 'bridge' ? undefined : port.mac,
    }),
    ...states(name, {
      link: state === 'disabled' ? undefined : state,
      'spanning tree': state === 'up' ? bridgePort?.state : undefined,
      speed: state === 'up' ? port.speedMbps : undefined,
      duplex: state === 'up' ? port.duplex : undefined,
      errors: errors > 0 ? 'rising' : 'steady',
    }),
  ];
}

function routeFacts({ prefix, table, type, protocol, nextHops, metric, mtu }: RouteState): Fact[] {
  const hops = nextHops.map(({ address, interface: name }) =>
    [address && `via ${address}`, name && `dev ${name}`].filter(Boolean).join(' '),
  );
  const isSet = protocol === 'static';
  const words = [protocol, type === 'unicast' ? listOf(hops) : type, isSet && metric && `metric ${metric}`];
  const route = [...words, mtu && `mtu ${mtu}`].filter(Boolean).join(' ');
  return (isSet ? settings : states)(table ? `${prefix} table ${table}` : prefix, { route });
}

function fullness(free: number | undefined, total: number | undefined): string | undefined {
  if (free === undefined || !total) return undefined;
  if (free / total < 0.01) return 'full';
  return free / total < 0.1 ? 'over 90% used' : 'enough';
}

function mountFacts(mount: Mount): Fact[] {
  const { path, device, type, readOnly } = mount;
  return [
    ...settings(path, { device: `${device} (${type})`, access: readOnly ? 'read-only' : 'read-write' }),
    ...states(path, {
      space: fullness(mount.freeBytes, mount.bytes),
      inodes: fullness(mount.freeInodes, mount.inodes),
    }),
  ];
}

/** The count of a large table moves all the time. */
const roughly = (count: number | undefined): string | number | undefined =>
  count !== undefined && count > 100 ? 'over 100' : count;

/** Each line with the lines above it that it is indented under. A RouterOS section is a line that starts with `/`. */
function configurationFacts(text: string): Fact[] {
  const sections: { depth: number; line: string }[] = [];
  return text
    .replace(/\\\n +/g, '')
    .split('\n')
    .flatMap((raw) => {
      const line = raw.trim().replace(/ \{$|;$/, '');
      if (
        /^(?:[!#].*|\}|end|exit(?:-\S+)?|quit|return|Building configuration.*|Current configuration.*)?$/.test(
          line,
        )
      )
        return [];
      const depth = raw.startsWith('/') ? -1 : raw.search(/\S/);
      while ((sections.at(-1)?.depth ?? -2) >= depth) sections.pop();
      const component = sections.map((section) => section.line).join(' > ');
      sections.push({ depth, line });
      return { nature: 'setting', component, key: line, value: line } as const;
    });
}

export const RULE_ORDER = 'order of rules';

export const FACTS: { [Part in PartName]-?: (value: NonNullable<NodeState[Part]>) => Fact[] } = {
  system: ({ hostname, model, serial, osVersion }) =>
    settings('system', { hostname, model, serial, version: osVersion }),
  configuration: configurationFacts,
  interfaces: (ports) => ports.filter(({ name }) => stays(name)).flatMap(interfaceFacts),
  qdiscs: (qdiscs) =>
    qdiscs
      .filter((qdisc) => stays(qdisc.interface))
      .flatMap(({ interface: name, kind, parent, options }) =>
        settings(name, { [`qdisc ${parent}`]: `${kind} ${options}`.trim() }),
      ),
  routes: ({ routes }) => routes.filter(({ nextHops }) => stays(nextHops[0]?.interface)).flatMap(routeFacts),
  rules: (rules) =>
    rules.flatMap(({ family, priority, text }) => settings(`IPv${family} rule ${priority}`, { rule: text })),
  arp: (entries) =>
    entries
      .filter(({ state }) => state === 'permanent')
      .flatMap(({ address, interface: name, mac }) => settings(name, { [`neighbour ${address}`]: mac })),
  lldp: (neighbours) =>
    neighbours.flatMap(({ localPort = '', name, chassis, port = '' }) =>
      states(localPort, { neighbour: `${name ?? chassis} ${port}`.trim() }),
    ),
  bgp: (peers) =>
    peers.flatMap(({ peer, vrf, state, shutdown, families = {} }) => {
      const isUp = state === 'Established';
      const counts = Object.entries(families).flatMap(([family, { received, sent }]) => [
        [`${family} prefixes received`, isUp ? roughly(received) : undefined],
        [`${family} prefixes sent`, isUp ? roughly(sent) : undefined],
      ]);
      // A session that is down keeps moving between Idle, Connect and Active.
      const down = shutdown ? 'Shut down' : 'Down';
      return states(vrf ? `${peer} vrf ${vrf}` : peer, {
        state: isUp ? state : down,
        ...Object.fromEntries(counts),
      });
    }),
  // The configuration has the settings. These are the values that result from them.
  ospfInterfaces: (ports) =>
    ports.flatMap(({ name, area, networkType, helloSeconds, deadSeconds, cost, passive }) =>
      states(name, {
        area,
        'network type': networkType,
        hello: helloSeconds,
        dead: deadSeconds,
        cost,
        passive,
      }),
    ),
  ospfNeighbours: (neighbours) =>
    neighbours.flatMap(({ routerId, interface: name, state }) =>
      states(name, { [`neighbour ${routerId}`]: state }),
    ),
  firewall: (chains) =>
    chains.flatMap(({ family, table, name, policy, rules }) => {
      const component = `${family} ${table} ${name}`;
      const lines = rules.flatMap(({ text, matches }) => {
        const members = / @/.test(text) ? ` (${matches.flatMap(({ values }) => values).join(', ')})` : '';
        return settings(component, { [text]: text + members });
      });
      const order = rules.length > 1 ? rules.map(({ text }) => text).join('; ') : undefined;
      return [
        ...lines,
        ...settings(component, { [RULE_ORDER]: order, ...(policy === 'drop' && { policy }) }),
      ];
    }),
  sysctls: (values) => Object.entries(values).flatMap(([name, value]) => settings(name, { value })),
  resolver: ({ nameservers, search, options }) =>
    settings('/etc/resolv.conf', {
      nameservers: nameservers.join(', ') || 'none',
      search: search.join(', ') || 'none',
      options: listOf(options),
    }),
  hosts: (entries) =>
    entries.flatMap(({ address, names }) => names.flatMap((name) => settings(name, { address }))),
  listeners: (listeners) =>
    listeners.flatMap(({ protocol, address, port, process }) =>
      states(`${protocol}/${port}`, { listener: process ? `${process} on ${address}` : address }),
    ),
  // systemd forgets a unit that is inactive, and a timer's service is only active for a moment.
  units: (units) =>
    units
      .filter(({ state, detail }) => state === 'active' || state === 'failed' || detail === 'auto-restart')
      .flatMap(({ name, state }) => states(name, { state: state === 'activating' ? 'restarting' : state })),
  daemons: (daemons) =>
    daemons.flatMap(({ name, stopped }) => states(name, { state: stopped ? 'stopped' : 'running' })),
  mounts: (mounts) => mounts.flatMap(mountFacts),
  packages: (packages) => packages.flatMap(({ name = '', version }) => settings(name, { version })),
  files: (files) =>
    files.flatMap(({ path, mode, owner, hash }) => settings(path, { content: hash, mode, owner })),
  certificates: (certificates) =>
    certificates.flatMap(({ path, subject, names, notAfter }) =>
      settings(path, { subject, names: listOf(names), expires: notAfter }),
    ),
};
