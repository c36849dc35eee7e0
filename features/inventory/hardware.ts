import { readersOf } from '../../core/platforms';
import type { Component } from '../../core/platforms/types/readers';
import { json } from '../../core/store/sql';
import { type InventoryPart, snmpTextOf, type Walker } from './part';

const ENT_PHYSICAL = '1.3.6.1.2.1.47.1.1.1.1';
const HR_DEVICE_DESCR = '1.3.6.1.2.1.25.3.2.1.3';
const ENTITY_CLASS = { chassis: 3, container: 5, sensor: 8 };

async function entities(walk: Walker): Promise<Component[]> {
  const descriptions = await walk(`${ENT_PHYSICAL}.2`);
  const classes = await walk(`${ENT_PHYSICAL}.5`);
  const names = await walk(`${ENT_PHYSICAL}.7`);
  const serials = await walk(`${ENT_PHYSICAL}.11`);
  const models = await walk(`${ENT_PHYSICAL}.13`);
  return [...classes]
    .filter(([, { value }]) => value !== ENTITY_CLASS.container && value !== ENTITY_CLASS.sensor)
    .map(([index, { value }]) => ({
      name: snmpTextOf(names.get(index)),
      description: snmpTextOf(descriptions.get(index)),
      model: snmpTextOf(models.get(index)),
      serial: snmpTextOf(serials.get(index)),
      chassis: value === ENTITY_CLASS.chassis,
    }));
}

export const hardware: InventoryPart<Component> = {
  name: 'hardware',
  commands: readersOf('hardware'),
  async snmp(walk) {
    const components = await entities(walk);
    if (components.length > 0) return components;
    return [...(await walk(HR_DEVICE_DESCR)).values()].flatMap((value) =>
      snmpTextOf(value) ? { name: snmpTextOf(value) } : [],
    );
  },
  async store(tx, nodeId, rows) {
    await tx.run`delete from hardware_components where node_id = ${nodeId}`;
    await tx.run`
      insert into hardware_components (node_id, name, description, model, serial, chassis)
      select ${nodeId}, coalesce(name, description, 'unnamed'), description, model, serial, chassis is true
      from jsonb_to_recordset(${json(rows)})
        as told(name text, description text, model text, serial text, chassis boolean)`;
  },
};
