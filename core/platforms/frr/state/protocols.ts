import { z } from 'zod';
import { optional, optionalFlag, optionalNumber, optionalText, requireShape } from '../../shared/json';
import { asNumber, dottedArea, ospfState, plainWord } from '../../shared/state';
import type { BgpPeer, OspfInterface, OspfNeighbour } from '../../types/network-state';

/** The entries of a JSON object that are objects themselves. A daemon that is not running prints nothing. */
export function objectsIn<Value>(
  json: string | object | undefined,
  shape: z.ZodType<Value>,
): [string, Value][] {
  const parsed: object = typeof json === 'string' ? JSON.parse(json.trim() || '{}') : (json ?? {});
  return Object.entries(parsed)
    .filter(([, value]) => typeof value === 'object')
    .map(([name, value]) => [name, requireShape(shape, value)]);
}

const anyObject = z.looseObject({});

export const unlessDefault = (vrf: string | undefined): string | undefined =>
  vrf === 'default' ? undefined : vrf;

/** With `as-notation dot`, it is text. */
const optionalAs = optional(z.union([z.number(), z.string().transform(asNumber)]));

const neighbourShape = z.object({
  remoteAs: optionalAs,
  localAs: optionalAs,
  bgpState: z.string().default(''),
  adminShutDown: optionalFlag,
  nbrDesc: optionalText,
  hostname: optionalText,
  hostLocal: optionalText,
  localRouterId: optionalText,
  remoteRouterId: optionalText,
  bgpTimerHoldTimeMsecs: optionalNumber,
  lastResetDueTo: optionalText,
  lastNotificationReason: optionalText,
  addressFamilyInfo: optional(
    z.record(
      z.string(),
      z.object({
        acceptedPrefixCounter: optionalNumber,
        sentPrefixCounter: optionalNumber,
        routeMapForIncomingAdvertisements: optionalText,
        routeMapForOutgoingAdvertisements: optionalText,
        incomingUpdatePrefixFilterList: optionalText,
        outgoingUpdatePrefixFilterList: optionalText,
      }),
    ),
  ),
});
type Neighbour = z.output<typeof neighbourShape>;

function toPeer(peer: string, vrf: string, neighbour: Neighbour): BgpPeer {
  const { bgpState: state, lastResetDueTo, lastNotificationReason, bgpTimerHoldTimeMsecs: hold } = neighbour;
  const reason = [lastResetDueTo, lastNotificationReason].filter(Boolean).join(': ');
  const families = Object.entries(neighbour.addressFamilyInfo ?? {}).map(([name, family]) => [
    name,
    {
      received: family.acceptedPrefixCounter,
      sent: family.sentPrefixCounter,
      policyIn: family.routeMapForIncomingAdvertisements ?? family.incomingUpdatePrefixFilterList,
      policyOut: family.routeMapForOutgoingAdvertisements ?? family.outgoingUpdatePrefixFilterList,
    },
  ]);
  return {
    peer,
    vrf: unlessDefault(vrf),
    localAs: neighbour.localAs,
    remoteAs: neighbour.remoteAs || undefined,
    state,
    shutdown: neighbour.adminShutDown === true,
    reason: state === 'Established' ? undefined : reason || undefined,
    description: neighbour.nbrDesc,
    localAddress: neighbour.hostLocal === 'Unknown' ? undefined : neighbour.hostLocal,
    hostname: neighbour.hostname,
    localRouterId: neighbour.localRouterId,
    remoteRouterId: neighbour.remoteRouterId === '0.0.0.0' ? undefined : neighbour.remoteRouterId,
    holdSeconds: hold === undefined ? undefined : hold / 1000,
    families: Object.fromEntries(families),
  };
}

export function parseBgp(text: string): BgpPeer[] {
  return objectsIn(text, anyObject).flatMap(([vrf, peers]) =>
    objectsIn(peers, neighbourShape).flatMap(([peer, neighbour]) =>
      neighbour.bgpState ? toPeer(peer, vrf, neighbour) : [],
    ),
  );
}

const ospfPort = z.object({
  area: optionalText,
  ipAddress: optionalText,
  ipAddressPrefixlen: optionalNumber,
  routerId: optionalText,
  networkType: optionalText,
  cost: optionalNumber,
  timerMsecs: optionalNumber,
  timerDeadSecs: optionalNumber,
  timerPassiveIface: optionalFlag,
  authentication: optionalText,
});

export function parseOspfInterfaces(text: string): OspfInterface[] {
  return objectsIn(text, z.object({ interfaces: anyObject.optional() }))
    .flatMap(([, { interfaces }]) => objectsIn(interfaces, ospfPort))
    .filter(([, { area }]) => area !== undefined)
    .map(([name, port]) => ({
      name,
      area: dottedArea(port.area ?? ''),
      address: port.ipAddress && `${port.ipAddress}/${port.ipAddressPrefixlen}`,
      routerId: port.routerId,
      networkType: port.networkType && plainWord(port.networkType),
      helloSeconds: port.timerMsecs && port.timerMsecs / 1000,
      deadSeconds: port.timerDeadSecs,
      cost: port.cost,
      passive: port.timerPassiveIface === true,
      authentication: port.authentication?.replace(/^authentication/, '').toLowerCase() ?? 'none',
    }));
}

/** FRR 8.5 renamed `state` and `address`. */
const adjacency = z.object({
  nbrState: optionalText,
  state: optionalText,
  ifaceAddress: optionalText,
  address: optionalText,
  ifaceName: optionalText,
});

export function parseOspfNeighbours(text: string): OspfNeighbour[] {
  return objectsIn(text, z.object({ neighbors: anyObject.optional() }))
    .flatMap(([, { neighbors }]) => objectsIn(neighbors, z.array(adjacency)))
    .flatMap(([routerId, adjacencies]) =>
      adjacencies.map(({ nbrState, state = '', ifaceAddress, address, ifaceName = '' }) => ({
        routerId,
        address: ifaceAddress ?? address,
        interface: ifaceName.replace(/:[\d.]+$/, ''),
        state: ospfState(nbrState ?? state),
      })),
    );
}
