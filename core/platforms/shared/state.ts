import { isIPv4 } from 'node:net';
import type { BgpPeer, InterfaceState } from '../types/network-state';
import type { NodeAccess, StateReaders } from '../types/state';
import { toInterface } from './inventory';
import { rowsOf, type TextFields } from './text';

/** A snapshot lists at most this many routes. Of a larger table it keeps the connected and static ones. */
export const MAX_ROUTES = 2000;

/** The reader of a part that one command gives. */
export function fromCommand<Value>(
  command: string,
  parse: (text: string) => Value,
): (node: NodeAccess) => Promise<Value | undefined> {
  return async (node) => {
    const text = await node.run(command);
    return text === undefined ? undefined : parse(text);
  };
}

export function numberIn(text: string | undefined): number | undefined {
  return text === undefined || !/^\d+$/.test(text) ? undefined : Number(text);
}

/** An OSPF area in dotted form, without a note such as `[Stub]`. */
export function dottedArea(text: string): string {
  const [area = ''] = text.split(' ');
  return isIPv4(area) ? area : [24, 16, 8, 0].map((shift) => (Number(area) >>> shift) & 255).join('.');
}

const OSPF_STATES = ['Full', '2-Way', 'Init', 'ExStart', 'Exchange', 'Loading', 'Attempt', 'Down'];

export const plainWord = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, '');

/** `FULL/DR` and `Full/-` are both `Full`. */
export function ospfState(text: string): string {
  const [word = ''] = text.split('/');
  return OSPF_STATES.find((state) => plainWord(state) === plainWord(word)) ?? word;
}

/** `65000`, or `635.88` in dotted notation. */
export function asNumber(text: string | undefined): number | undefined {
  return text?.split('.').reduce((sum, half) => sum * 65_536 + Number(half), 0) || undefined;
}

const BGP_STATES = ['Established', 'Idle', 'Active', 'Connect', 'OpenSent', 'OpenConfirm'];

/** A row of a BGP summary. Its last column holds the state, or the number of prefixes if the session is up. */
export function toBgpPeer({ peer = '', as, status = '' }: TextFields, localAs: string | undefined): BgpPeer {
  const state =
    BGP_STATES.find((name) => status.startsWith(name.slice(0, 5))) ??
    (/^\d/.test(status) ? 'Established' : 'Idle');
  const received = numberIn(/(?:^| )(\d+)(?: |$)/.exec(status)?.[1]);
  return {
    peer,
    localAs: asNumber(localAs),
    remoteAs: asNumber(as),
    state,
    shutdown: /admin/i.test(status),
    reason: /\((.*)\)/.exec(status)?.[1],
    families: state === 'Established' && received !== undefined ? { ipv4Unicast: { received } } : undefined,
  };
}

/** `row` names the groups `routerId`, `name`, `state` and, if the table has it, `address`. */
export function ospfNeighbourTable(command: string, row: RegExp): StateReaders['ospfNeighbours'] {
  return fromCommand(command, (text) =>
    rowsOf(text, row).map(({ routerId = '', address, name = '', state = '' }) => ({
      routerId,
      address,
      interface: name,
      state: ospfState(state),
    })),
  );
}

/** An interface from the fields of its block of text, with the counters under their own names. */
export function toInterfaceState(fields: TextFields, addresses: string[]): InterfaceState {
  const counters = ['inErrors', 'outErrors', 'inDrops', 'outDrops', 'linkChanges'];
  return {
    ...toInterface(fields, []),
    addresses,
    mtu: numberIn(fields.mtu),
    duplex: fields.duplex?.toLowerCase(),
    counters: Object.fromEntries(counters.map((name) => [name, numberIn(fields[name])])),
  };
}
