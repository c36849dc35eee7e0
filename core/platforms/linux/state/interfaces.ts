import { z } from 'zod';
import { asMac } from '../../../common/network-names';
import { optional, optionalFlag, optionalNumber, optionalText, requireShape } from '../../shared/json';
import { numberIn } from '../../shared/state';
import { blocksOf, rowsOf } from '../../shared/text';
import type { InterfaceState, IpNeighbour, Qdisc } from '../../types/network-state';
import type { NodeAccess } from '../../types/state';

const direction = z.object({
  errors: optionalNumber,
  dropped: optionalNumber,
  carrier_changes: optionalNumber,
});
const linkShape = z.object({
  ifname: z.string(),
  flags: z.array(z.string()),
  mtu: optionalNumber,
  address: optionalText,
  ifalias: optionalText,
  master: optionalText,
  link: optionalText,
  link_type: optionalText,
  linkinfo: optional(
    z.object({
      info_kind: optionalText,
      info_data: optional(z.object({ id: optionalNumber, vlan_filtering: optionalNumber })),
      info_slave_kind: optionalText,
      info_slave_data: optional(z.object({ state: optionalText })),
    }),
  ),
  addr_info: z
    .array(
      z.object({
        local: optionalText,
        prefixlen: optionalNumber,
        scope: optionalText,
        family: optionalText,
        temporary: optionalFlag,
      }),
    )
    .optional(),
  stats64: optional(z.object({ rx: direction, tx: direction })),
});
type Link = z.output<typeof linkShape>;

const portVlans = z.object({
  ifname: z.string(),
  vlans: optional(z.array(z.object({ vlan: z.number(), flags: optional(z.array(z.string())) }))),
});
type PortVlans = z.output<typeof portVlans>;

function toInterfaceState(link: Link, ports: PortVlans[]): InterfaceState {
  const { ifname: name, flags, linkinfo: info, stats64: stats } = link;
  const carrier = flags.includes('LOWER_UP') ? 'up' : 'down';
  const vlans = ports.find(({ ifname }) => ifname === name)?.vlans;
  return {
    name,
    state: flags.includes('UP') ? carrier : 'disabled',
    description: link.ifalias,
    mac: asMac(link.address),
    mtu: link.mtu,
    addresses: (link.addr_info ?? [])
      .filter(
        ({ local, family, scope, temporary }) =>
          local && !temporary && (family === 'inet' || scope !== 'link'),
      )
      .map(({ local, prefixlen }) => `${local}/${prefixlen}`),
    kind: link.link_type === 'loopback' ? 'loopback' : info?.info_kind,
    master: link.master,
    vrf: info?.info_slave_kind === 'vrf' ? link.master : undefined,
    ...(info?.info_kind === 'vlan' && { parent: link.link, vlan: info?.info_data?.id }),
    ...(info?.info_slave_kind === 'bridge' && {
      bridgePort: {
        state: info?.info_slave_data?.state,
        vlans: vlans?.map(({ vlan }) => vlan),
        untagged: vlans?.find(({ flags }) => flags?.includes('PVID'))?.vlan,
      },
    }),
    counters: stats && {
      inErrors: stats.rx.errors,
      outErrors: stats.tx.errors,
      inDrops: stats.rx.dropped,
      outDrops: stats.tx.dropped,
      linkChanges: stats.tx.carrier_changes,
    },
  };
}

export async function readInterfaces(node: NodeAccess): Promise<InterfaceState[] | undefined> {
  const text = await node.run('ip -j -d -s -s address show');
  if (text === undefined) return undefined;
  const links = requireShape(z.array(linkShape), JSON.parse(text));
  const filtersVlans = links.some(({ linkinfo }) => linkinfo?.info_data?.vlan_filtering);
  const ports = filtersVlans ? await node.run(inSbin('bridge -j vlan show')) : undefined;
  const vlans = requireShape(z.array(portVlans), JSON.parse(ports ?? '[]'));
  return links.map((link) => toInterfaceState(link, vlans));
}

/** On Debian, only root has /sbin on its PATH. */
export function inSbin(command: string): string {
  return `${command} || /sbin/${command}`;
}

const QDISC = /^qdisc (\S+) (\w*): dev (\S+) (?:root|parent (\S+))(?: refcnt \d+)? ?(.*)/;

/** The kernel's own queueing disciplines have the handle 0. */
export function parseQdiscs(text: string): Qdisc[] {
  return blocksOf(text, /^qdisc /).flatMap((block) => {
    const [, kind = '', handle = '0', name = '', parent = 'root', options = ''] = QDISC.exec(block) ?? [];
    if (handle === '0') return [];
    return {
      interface: name,
      kind,
      parent,
      options: options.replace(/ (?:direct_packets_stat|seed) \d+|^-+$/g, '').trim(),
      drops: numberIn(/\(dropped (\d+)/.exec(block)?.[1]),
    };
  });
}

const NEIGHBOUR_STATES: Record<string, IpNeighbour['state']> = {
  PERMANENT: 'permanent',
  FAILED: 'failed',
  INCOMPLETE: 'failed',
};

export function parseNeighbours(text: string): IpNeighbour[] {
  return rowsOf(
    text,
    /^(?<address>\S+) dev (?<name>\S+)(?: lladdr (?<mac>\S+))?.*? (?<state>[A-Z]{5,})\b/,
  ).map(({ address = '', name = '', mac, state = '' }) => ({
    address,
    interface: name,
    mac: asMac(mac),
    state: NEIGHBOUR_STATES[state] ?? 'learned',
  }));
}
