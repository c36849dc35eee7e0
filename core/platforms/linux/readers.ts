import { factsFrom, toInterface } from '../shared/inventory';
import { blocksOf, fieldsOf, matchedValues, rowsOf, type TextFields, valueIfKnown } from '../shared/text';
import { arpFrom, macTableFrom, neighbourBlocks, routesFrom } from '../shared/topology';
import type { Component, Interface, Readers, Route } from '../types/readers';

const DMI_FILES = ['sys_vendor', 'product_name', 'product_serial'].map((file) => `/sys/class/dmi/id/${file}`);

function parseHardware(text: string): Component[] {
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

/**
 * `dpkg -l` also lists removed packages whose configuration remains. The second letter is `i` for an
 * installed one.
 */
const DPKG_OR_RPM = /^(?:[a-z]i[ R] *|rpm )(?<name>[^\s:]+)\S* +(?<version>\S+)/;

function parseInterfaces(text: string): Interface[] {
  return blocksOf(text, /^\d+: \S+: </).map((block) => {
    const { flags = '', ...fields } = fieldsOf(block, {
      name: /^\d+: ([^\s@]+)(?:@\S+)?: </,
      flags: /^\d+: \S+ <([^>]*)>/,
      mac: /link\/ether (\S+)/,
    });
    const has = (flag: string): boolean => flags.split(',').includes(flag);
    const carrier = has('LOWER_UP') ? 'up' : 'down';
    return toInterface(
      { ...fields, state: has('UP') ? carrier : 'disabled' },
      matchedValues(block, /^ +inet6? (\S+)/),
    );
  });
}

function parseRoutes(text: string): Route[] {
  return blocksOf(text, /^\S/).map((block) => {
    const [target = ''] = block.split(' ', 1);
    const prefix = target === 'default' ? '0.0.0.0/0' : target;
    return {
      prefix: prefix.includes('/') ? prefix : `${prefix}/32`,
      nextHop: / via (\S+)/.exec(block)?.[1],
      metric: / metric (\d{1,10})/.exec(block)?.[1],
    };
  });
}

/** A bridge's own addresses are marked `permanent`, and are not behind any port. */
function parseMacTable(text: string): TextFields[] {
  return rowsOf(text, /^(?<mac>\S+) dev (?<port>\S+)(?: vlan (?<vlan>\d{1,4}))?(?<rest>.*)/).map((row) =>
    /permanent|self/.test(row.rest ?? '') ? { mac: row.mac } : row,
  );
}

export const readers: Readers = {
  // Only root can read the serial number, and many machines have no DMI.
  system: factsFrom(`grep -s . ${DMI_FILES.join(' ')} /etc/os-release; uname -snr`, undefined, {
    hostname: /^Linux (\S+) \S+$/,
    vendor: /sys_vendor:(.*)/,
    model: /product_name:(.*)/,
    serial: /product_serial:(.*)/,
    osVersion: [/:PRETTY_NAME="?([^"]*)/, /^Linux \S+ (\S+)$/],
  }),
  hardware: {
    command:
      "grep -m 1 -h -e '^model name' -e ^MemTotal /proc/cpuinfo /proc/meminfo && grep -c ^processor /proc/cpuinfo && lsblk -d -P -o NAME,TYPE,SIZE,MODEL,SERIAL",
    parse: parseHardware,
  },
  software: {
    command: "dpkg -l 2>/dev/null | grep '^.i' || rpm -qa --qf 'rpm %{NAME} %{VERSION}-%{RELEASE}\\n'",
    parse: (text) => rowsOf(text, DPKG_OR_RPM),
  },
  interfaces: { command: 'ip address show', parse: parseInterfaces },
  lldp: neighbourBlocks('lldpctl', /^Interface:/, {
    localPort: /^Interface: +([^,]+)/,
    chassis: /^ +ChassisID: +\S+ (.*)/,
    name: /^ +SysName:(.*)/,
    address: /^ +MgmtIP:(.*)/,
    port: /^ +PortID: +\S+ (.*)/,
    portDescription: /^ +PortDescr:(.*)/,
  }),
  routes: routesFrom('ip -4 route show', parseRoutes),
  arp: arpFrom('ip neigh show'),
  macTable: macTableFrom('bridge fdb show', parseMacTable),
};
