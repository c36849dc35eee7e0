import { dottedArea, ospfState, plainWord } from '../../shared/state';
import type { BgpPeer, OspfInterface, OspfNeighbour } from '../../types/network-state';

/** The entries of a JSON object that are objects themselves. A daemon that is not running prints nothing. */
export function objectsIn<Value>(json: string | object | undefined): [string, Value][] {
  const parsed: object = typeof json === 'string' ? JSON.parse(json.trim() || '{}') : (json ?? {});
  return Object.entries(parsed).filter(([, value]) => typeof value === 'object');
}

export const unlessDefault = (vrf: string | undefined): string | undefined =>
  vrf === 'default' ? undefined : vrf;

interface Neighbour {
  remoteAs?: number;
  localAs?: number;
  bgpState: string;
  adminShutDown?: boolean;
  nbrDesc?: string;
  hostname?: string;
  hostLocal?: string;
  localRouterId?: string;
  remoteRouterId?: string;
  bgpTimerHoldTimeMsecs?: number;
  lastResetDueTo?: string;
  lastNotificationReason?: string;
  addressFamilyInfo?: Record<
    string,
    {
      acceptedPrefixCounter?: number;
      sentPrefixCounter?: number;
      routeMapForIncomingAdvertisements?: string;
      routeMapForOutgoingAdvertisements?: string;
      incomingUpdatePrefixFilterList?: string;
      outgoingUpdatePrefixFilterList?: string;
    }
  >;
}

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
  return objectsIn<object>(text).flatMap(([vrf, peers]) =>
    objectsIn<Neighbour>(peers).flatMap(([peer, neighbour]) =>
      neighbour.bgpState ? toPeer(peer, vrf, neighbour) : [],
    ),
  );
}

interface OspfPort {
  area?: string;
  ipAddress?: string;
  ipAddressPrefixlen?: number;
  routerId?: string;
  networkType?: string;
  cost?: number;
  timerMsecs?: number;
  timerDeadSecs?: number;
  timerPassiveIface?: boolean;
  authentication?: string;
}

export function parseOspfInterfaces(text: string): OspfInterface[] {
  return objectsIn<{ interfaces?: object }>(text)
    .flatMap(([, { interfaces }]) => objectsIn<OspfPort>(interfaces))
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
type Adjacency = Partial<Record<'nbrState' | 'state' | 'ifaceAddress' | 'address' | 'ifaceName', string>>;

export function parseOspfNeighbours(text: string): OspfNeighbour[] {
  return objectsIn<{ neighbors?: object }>(text)
    .flatMap(([, { neighbors }]) => objectsIn<Adjacency[]>(neighbors))
    .flatMap(([routerId, adjacencies]) =>
      adjacencies.map(({ nbrState, state = '', ifaceAddress, address, ifaceName = '' }) => ({
        routerId,
        address: ifaceAddress ?? address,
        interface: ifaceName.replace(/:[\d.]+$/, ''),
        state: ospfState(nbrState ?? state),
      })),
    );
}
