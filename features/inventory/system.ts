import { fieldsOf, type TextFields } from '../../core/platforms/shared/text';
import { json } from '../../core/store/sql';
import { type CommandReader, type InventoryPart, snmpTextOf } from './part';

type Fact = 'hostname' | 'vendor' | 'model' | 'serial' | 'osVersion';

const SYS_DESCR = '1.3.6.1.2.1.1.1';
const SYS_OBJECT_ID = '1.3.6.1.2.1.1.2';
const SYS_NAME = '1.3.6.1.2.1.1.5';

/** By IANA enterprise number. */
const VENDORS: TextFields = {
  9: 'Cisco',
  1916: 'Extreme Networks',
  2011: 'Huawei',
  2636: 'Juniper',
  14988: 'MikroTik',
  30065: 'Arista',
};

function reading(
  command: string,
  vendor: string | undefined,
  patterns: Partial<Record<Fact, RegExp | RegExp[]>>,
): CommandReader<TextFields<Fact>> {
  return {
    command,
    parse(text) {
      const facts = { vendor, ...fieldsOf(text, patterns) };
      return facts.osVersion ? [facts] : [];
    },
  };
}

const DMI_FILES = ['sys_vendor', 'product_name', 'product_serial'].map((file) => `/sys/class/dmi/id/${file}`);

export const system: InventoryPart<TextFields<Fact>> = {
  name: 'system',
  commands: {
    // Only root can read the serial number, and many machines have no DMI.
    linux: reading(`grep -s . ${DMI_FILES.join(' ')} /etc/os-release; uname -snr`, undefined, {
      hostname: /^Linux (\S+) \S+$/,
      vendor: /sys_vendor:(.*)/,
      model: /product_name:(.*)/,
      serial: /product_serial:(.*)/,
      osVersion: [/:PRETTY_NAME="?([^"]*)/, /^Linux \S+ (\S+)$/],
    }),
    ios: reading('show version', 'Cisco', {
      hostname: /^(\S+) uptime is/,
      model: [/^Model number *: (\S+)/i, /^cisco (\S+) .*bytes of (?:physical )?memory/i],
      serial: [/^System serial number *: (\S+)/i, /^Processor board ID ([^\s,]+)/],
      // The IOS XE line above it may hold the name of a special build in place of a version.
      osVersion: [/^Cisco IOS Software.*, Version ([^\s,]+)/, /Software.*, Version ([^\s,]+)/],
    }),
    nxos: reading('show version', 'Cisco', {
      hostname: /Device name: (\S+)/,
      model: [/^ *cisco (?:Nexus ?\d+ )?(\S.*?) (?:\(.*\) )?chassis/i, /^ *cisco (\S+) \("/],
      serial: /Processor Board ID (\S+)/i,
      osVersion: /^ *(?:NXOS|system): +version (\S+)/,
    }),
    eos: reading('show version', 'Arista', {
      model: /^Arista (\S+)/,
      serial: /^Serial number:(.*)/,
      osVersion: /^Software image version: +(\S+)/,
    }),
    junos: reading('show version', 'Juniper', {
      hostname: /^Hostname: (\S+)/,
      model: /^Model: (\S+)/,
      osVersion: [/^Junos: (\S+)/, /^JUNOS .*\[(\S+)\]/],
    }),
    vrp: reading('display version', 'Huawei', {
      model: /^(?:HUAWEI|Quidway) (.+?) (?:(?:Terabit )?Routing Switch |Router )?uptime is/i,
      osVersion: /^VRP .*Version (.*)/,
    }),
    routeros: reading('/system resource print', 'MikroTik', {
      model: /board-name: (.*)/,
      osVersion: /^ *version: (\S+)/,
    }),
    exos: reading('show version', 'Extreme Networks', {
      serial: /^(?:Switch|Chassis|Slot-1) *: \S+ (\S+)/,
      osVersion: /^Image *: .* version (\S+)/,
    }),
    frr: reading('show version', undefined, {
      hostname: /^FRRouting \S+ \(([^)]+)\)/,
      osVersion: /^(FRRouting \S+)/,
    }),
  },
  async snmp(walk) {
    const scalar = async (oid: string): Promise<string | undefined> => snmpTextOf((await walk(oid)).get('0'));
    const osVersion = (await scalar(SYS_DESCR))?.split(/[\r\n]/)[0];
    const enterprise = (await scalar(SYS_OBJECT_ID))?.split('.')[6] ?? '';
    return osVersion ? [{ osVersion, hostname: await scalar(SYS_NAME), vendor: VENDORS[enterprise] }] : [];
  },
  // SNMP knows fewer facts than a command does, so what is not told is kept.
  async store(tx, nodeId, rows) {
    await tx.run`
      insert into node_facts as known
      select ${nodeId}, * from jsonb_to_recordset(${json(rows)})
        as told(hostname text, vendor text, model text, serial text, "osVersion" text)
      on conflict (node_id) do update set
        hostname = coalesce(excluded.hostname, known.hostname), vendor = coalesce(excluded.vendor, known.vendor),
        model = coalesce(excluded.model, known.model), serial = coalesce(excluded.serial, known.serial),
        os_version = excluded.os_version`;
  },
};
