import { readersOf } from '../../core/platforms';
import { toInterface } from '../../core/platforms/shared/inventory';
import type { Interface } from '../../core/platforms/types/readers';
import { hexOf, type InventoryPart, interfaceNames, snmpTextOf, type Walker } from './part';
import { storeInterfaces } from './store-interfaces';

const IF_ENTRY = '1.3.6.1.2.1.2.2.1';
const IF_ALIAS = '1.3.6.1.2.1.31.1.1.1.18';
const IP_AD_ENT_IF_INDEX = '1.3.6.1.2.1.4.20.1.2';

async function fromIfMib(walk: Walker): Promise<Interface[]> {
  const macs = await walk(`${IF_ENTRY}.6`);
  const adminStates = await walk(`${IF_ENTRY}.7`);
  const operStates = await walk(`${IF_ENTRY}.8`);
  const aliases = await walk(IF_ALIAS);
  const addresses = new Map<string | undefined, string[]>();
  for (const [address, index] of await walk(IP_AD_ENT_IF_INDEX)) {
    addresses.set(snmpTextOf(index), [...(addresses.get(snmpTextOf(index)) ?? []), address]);
  }
  return [...(await interfaceNames(walk))].map(([index, name]) => {
    const carrier = operStates.get(index)?.value === 1 ? 'up' : 'down';
    const state = adminStates.get(index)?.value === 2 ? 'disabled' : carrier;
    const fields = { name, state, mac: hexOf(macs.get(index)), description: snmpTextOf(aliases.get(index)) };
    return toInterface(fields, addresses.get(index) ?? []);
  });
}

export const interfaces: InventoryPart<Interface> = {
  name: 'interfaces',
  commands: readersOf('interfaces'),
  snmp: fromIfMib,
  store: storeInterfaces,
};
