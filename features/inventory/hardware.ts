import {
  blocksOf,
  fieldsOf,
  linesOf,
  rowsOf,
  type TextFields,
  valueIfKnown,
} from '../../core/platforms/shared/text';
import { json } from '../../core/store/sql';
import { type CommandReader, type InventoryPart, snmpTextOf, type Walker } from './part';

type Component = TextFields<'name' | 'description' | 'model' | 'serial'> & { chassis?: boolean };

const ENT_PHYSICAL = '1.3.6.1.2.1.47.1.1.1.1';
const HR_DEVICE_DESCR = '1.3.6.1.2.1.25.3.2.1.3';
const ENTITY_CLASS = { chassis: 3, container: 5, sensor: 8 };

const cisco: CommandReader<Component> = {
  command: 'show inventory',
  parse: (text) =>
    blocksOf(text, /^NAME:/).map((block, index) => ({
      ...fieldsOf(block, {
        // NX-OS lists optics without the quotes.
        name: [/^NAME: "([^"]*)/, /^NAME: ([^",]*),/],
        description: /DESCR: "?([^"]*)/,
        model: /^PID:([^,]*)/,
        serial: /SN:(.*)/,
      }),
      chassis: index === 0,
    })),
};

/** Any cell may be blank, so they are cut where the headings begin. */
function parseJunos(text: string): Component[] {
  return blocksOf(text, /^Item +Version/).flatMap((table) => {
    const [heading = '', ...lines] = linesOf(table);
    const starts = ['Item', 'Version', 'Part', 'Serial', 'Description'].map((title) =>
      heading.indexOf(title),
    );
    return lines.flatMap((line) => {
      const [name, , part, serial, description] = starts.map((at, i) =>
        valueIfKnown(line.slice(at, starts[i + 1])),
      );
      const chassis = name === 'Chassis';
      return description ? { name, description, serial, model: chassis ? description : part, chassis } : [];
    });
  });
}

function parseLinux(text: string): Component[] {
  const { model, count, memory } = fieldsOf(text, {
    model: /^model name\s*:(.*)/,
    count: /^(\d+)$/,
    memory: /^MemTotal: +(\d+) kB/,
  });
  if (!memory) return [];
  const disks = rowsOf(
    text,
    /^NAME="(?<name>[^"]+)" TYPE="disk" SIZE="(?<size>[^"]*)" MODEL="(?<model>[^"]*)" SERIAL="(?<serial>[^"]*)"/,
  );
  return [
    { name: 'CPU', model, description: `${count} logical processors` },
    { name: 'Memory', description: `${(Number(memory) / 2 ** 20).toFixed(1)} GiB` },
    ...disks.map((disk) => ({
      name: disk.name,
      description: `Disk of ${disk.size}`,
      model: valueIfKnown(disk.model),
      serial: valueIfKnown(disk.serial),
    })),
  ];
}

/** For a device that describes only its one box. */
function box(command: string, model: RegExp, serial: RegExp): CommandReader<Component> {
  return {
    command,
    parse(text) {
      const fields = fieldsOf(text, { model, serial });
      return fields.model ? [{ name: 'Chassis', ...fields, chassis: true }] : [];
    },
  };
}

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
  commands: {
    linux: {
      command:
        "grep -m 1 -h -e '^model name' -e ^MemTotal /proc/cpuinfo /proc/meminfo && grep -c ^processor /proc/cpuinfo && lsblk -d -P -o NAME,TYPE,SIZE,MODEL,SERIAL",
      parse: parseLinux,
    },
    ios: cisco,
    nxos: cisco,
    eos: box('show version', /^Arista (\S+)/, /^Serial number:(.*)/),
    junos: { command: 'show chassis hardware', parse: parseJunos },
    routeros: box('/system routerboard print', /^ *model:(.*)/, /serial-number:(.*)/),
  },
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
