import { fromCommand, ospfNeighbourTable, toBgpPeer, toInterfaceState } from '../shared/state';
import { blocksOf, fieldsOf, rowsOf } from '../shared/text';
import type { InterfaceState } from '../types/network-state';
import type { StateReaders } from '../types/state';

/** A port's own MTU includes the Ethernet header, so only a logical interface has one that can be compared. */
function parseInterfaces(text: string): InterfaceState[] {
  return blocksOf(text, /^Physical interface:/).flatMap((physical) => {
    const port = fieldsOf(physical, {
      name: /^Physical interface: ([^,]+)/,
      state: [/, (Administratively down|Disabled),/, /Physical link is (\w+)/],
      description: /^ {2}Description: (.*)/,
      mac: /Current address: ([^,]+)/,
      duplex: /Link-mode: (\w+)-duplex/,
    });
    const units = blocksOf(physical, /^ {2}Logical interface /).map((block) => {
      const unit = fieldsOf(block, {
        name: /Logical interface (\S+)/,
        state: /^ {4}Flags:(?:.* )?(Disabled|Down)\b/,
        description: /^ {4}Description: (.*)/,
        mtu: /Protocol inet6?, MTU: (\d+)/,
      });
      const addresses = rowsOf(block, /(?:Destination: [^/]+\/(?<length>\d+), )?Local: (?<own>[\da-f.:]+)/)
        .filter(({ own }) => !own?.startsWith('fe80:'))
        .map(({ own = '', length = own.includes(':') ? '128' : '32' }) => `${own}/${length}`);
      return {
        ...toInterfaceState({ ...unit, state: unit.state ?? port.state }, addresses),
        parent: port.name,
      };
    });
    return [toInterfaceState(port, []), ...units];
  });
}

const PEER = /^(?<peer>[\da-f]+[.:][\da-f.:]+) +(?<as>[\d.]+)(?: +\d+){4} +(?:\w+ )?[\d:]+ (?<status>\S+)/;

export const state: StateReaders = {
  interfaces: fromCommand('show interfaces', parseInterfaces),
  bgp: fromCommand('show bgp summary', (text) => rowsOf(text, PEER).map((row) => toBgpPeer(row, undefined))),
  ospfNeighbours: ospfNeighbourTable(
    'show ospf neighbor',
    /^(?<address>[\d.]{7,}) +(?<name>\S+) +(?<state>\S+) +(?<routerId>[\d.]{7,})/,
  ),
};
