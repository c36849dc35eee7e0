import { fromCommand, ospfNeighbourTable, toBgpPeer, toInterfaceState } from '../shared/state';
import { blocksOf, fieldsOf, matchedValues, rowsOf } from '../shared/text';
import type { BgpPeer, InterfaceState } from '../types/network-state';
import type { StateReaders } from '../types/state';

function parseInterfaces(text: string): InterfaceState[] {
  return blocksOf(text, /^\S+ current state ?:/).map((block) => {
    const fields = fieldsOf(block, {
      name: /^(\S+) current state/,
      state: /^\S+ current state ?: *(.*)/,
      description: /^Description ?:(.*)/,
      mac: /Hardware address is (\S+)/,
      mtu: /Maximum Transmit Unit is (\d+)/,
      duplex: /^Duplex: *(FULL|HALF)/,
    });
    return toInterfaceState(fields, matchedValues(block, /^Internet Address is .*?([\d.]+\/\d+)/));
  });
}

function parseBgp(text: string): BgpPeer[] {
  const { localAs } = fieldsOf(text, { localAs: /Local AS number *: ([\d.]+)/ });
  return rowsOf(
    text,
    /^ *\*?(?<peer>[\da-f]+[.:][\da-f.:]+) +4 +(?<as>[\d.]+)(?: +\d+){3} +\S+ +(?<status>.+)/i,
  ).map((row) => toBgpPeer(row, localAs));
}

export const state: StateReaders = {
  interfaces: fromCommand('display interface', parseInterfaces),
  bgp: fromCommand('display bgp peer', parseBgp),
  ospfNeighbours: ospfNeighbourTable(
    'display ospf peer brief',
    /^ *[\d.]{7,} +(?<name>\S+) +(?<routerId>[\d.]{7,}) +(?<state>\S+)$/,
  ),
};
