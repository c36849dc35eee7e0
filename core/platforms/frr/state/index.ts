import { z } from 'zod';
import { asMac } from '../../../common/network-names';
import { optionalFlag, optionalNumber, optionalText } from '../../shared/json';
import { fromCommand, MAX_ROUTES } from '../../shared/state';
import type { InterfaceState, RouteState, RouteTable } from '../../types/network-state';
import type { NodeAccess, StateReaders } from '../../types/state';
import { objectsIn, parseBgp, parseOspfInterfaces, parseOspfNeighbours, unlessDefault } from './protocols';

const portShape = z.object({
  administrativeStatus: optionalText,
  operationalStatus: optionalText,
  pseudoInterface: optionalFlag,
  description: optionalText,
  hardwareAddress: optionalText,
  mtu: optionalNumber,
  vrfName: optionalText,
  type: optionalText,
  linkUps: optionalNumber,
  linkDowns: optionalNumber,
  ipAddresses: z.array(z.object({ address: z.string() })).optional(),
});

function parseInterfaces(text: string): InterfaceState[] {
  return objectsIn(text, portShape)
    .filter(([, port]) => !port.pseudoInterface)
    .map(([name, port]) => {
      const carrier = port.operationalStatus === 'up' ? 'up' : 'down';
      return {
        name,
        state: port.administrativeStatus === 'up' ? carrier : 'disabled',
        description: port.description,
        mac: asMac(port.hardwareAddress),
        mtu: port.mtu,
        addresses: (port.ipAddresses ?? [])
          .map(({ address }) => address)
          .filter((own) => !own.startsWith('fe80:')),
        vrf: unlessDefault(port.vrfName),
        kind: port.type === 'Loopback' ? 'loopback' : undefined,
        counters: { linkChanges: (port.linkUps ?? 0) + (port.linkDowns ?? 0) },
      };
    });
}

const ribEntry = z.object({
  prefix: z.string(),
  protocol: z.string(),
  selected: optionalFlag,
  nexthops: z
    .array(
      z.object({
        ip: optionalText,
        interfaceName: optionalText,
        fib: optionalFlag,
        unreachable: optionalFlag,
        reject: optionalFlag,
      }),
    )
    .optional(),
});

function parseRoutes(text: string): RouteState[] {
  return objectsIn(text, z.array(ribEntry))
    .flatMap(([, entries]) => entries)
    .filter(
      ({ selected, prefix, protocol }) => selected && protocol !== 'local' && !prefix.startsWith('fe80:'),
    )
    .map(({ prefix, protocol, nexthops = [] }) => {
      const discard = nexthops.find(({ unreachable }) => unreachable);
      const dropped = discard?.reject ? 'unreachable' : 'blackhole';
      return {
        prefix,
        type: discard ? dropped : 'unicast',
        // FRR calls a route that was added with `ip route add` a kernel route.
        protocol: protocol === 'kernel' ? 'static' : protocol,
        nextHops: nexthops
          .filter(({ fib, unreachable }) => fib && !unreachable)
          .map(({ ip, interfaceName }) => ({ address: ip, interface: interfaceName })),
      };
    });
}

async function readRoutes(node: NodeAccess): Promise<RouteTable | undefined> {
  const families = ['ip', 'ipv6'].map(async (family) => {
    const summary = await node.run(`show ${family} route summary json`);
    if (summary === undefined) return undefined;
    const partial = JSON.parse(summary || '{}').routesTotalFib > MAX_ROUTES;
    const everything = family === 'ip' ? ' 0.0.0.0/0' : ' ::/0';
    const kinds = partial ? [' connected', ' static', ' kernel', everything] : [''];
    const texts = await Promise.all(kinds.map((kind) => node.run(`show ${family} route${kind} json`)));
    return { partial, routes: texts.flatMap((text) => parseRoutes(text ?? '')) };
  });
  const [v4, v6] = await Promise.all(families);
  return (
    v4 && { routes: [...v4.routes, ...(v6?.routes ?? [])], partial: v4.partial || v6?.partial || undefined }
  );
}

/** Where the login has a Linux shell, the interfaces and routes are read from the kernel instead. */
export const state: StateReaders = {
  interfaces: fromCommand('show interface vrf all json', parseInterfaces),
  routes: readRoutes,
  bgp: fromCommand('show bgp vrf all neighbors json', parseBgp),
  ospfInterfaces: fromCommand('show ip ospf vrf all interface json', parseOspfInterfaces),
  ospfNeighbours: fromCommand('show ip ospf vrf all neighbor json', parseOspfNeighbours),
};
