import type { LabDevice } from '../../lab/ssh';

const FAN_OUT = 10;
const PORTS = 48;
const STATIONS = 100;
/** One line of the script in which a snapshot sends many commands at once. */
const SCRIPT_LINE = /^\{ (.*); \} 2>\/dev\/null; echo "(.*)\$\?"$/gm;

export const macOf = (index: number, station: number): string =>
  `02${index.toString(16).padStart(6, '0')}${station.toString(16).padStart(4, '0')}`;

/** What a switch prints, by the start of the command. */
function outputsOf(hostname: string, index: number): [string, string][] {
  const ports = Array.from({ length: PORTS }, (_, port) => `swp${port}`);
  const stations = Array.from({ length: STATIONS }, (_, station) => station);
  const parent = hostname.replace(/\d+$/, String(Math.floor((index - 1) / FAN_OUT)));
  return [
    ['true', ''],
    ['id -u', '0'],
    ['grep -s .', `Linux ${hostname} 6.1.0`],
    ['ip address', ports.map((name, port) => `${port + 1}: ${name}: <UP,LOWER_UP> mtu 1500`).join('\n')],
    ['ip -j', JSON.stringify(ports.map((ifname) => ({ ifname, flags: ['UP', 'LOWER_UP'], mtu: 1500 })))],
    ['ip neigh', ''],
    [
      'lldpctl',
      index === 0 ? '' : `Interface: swp0, via: LLDP\n SysName: ${parent}\n PortID: ifname down${index}`,
    ],
    [
      'bridge fdb',
      stations.map((n) => `${macOf(index, n)} dev swp${(n % (PORTS - 1)) + 1} master br0`).join('\n'),
    ],
    ['cat /etc/hosts', `127.0.1.1 ${hostname}`],
    ['cat /etc/resolv.conf', 'nameserver 192.0.2.53'],
  ];
}

/** One switch in a tree of Linux bridges. It has no other command than those above. */
export function treeSwitch(hostname: string, index: number): LabDevice {
  const outputs = outputsOf(hostname, index);
  const answer = (command: string): { stdout: string; exitCode: number } => {
    const stdout = outputs.find(([start]) => command.startsWith(start))?.[1];
    return { stdout: stdout ?? '', exitCode: stdout === undefined ? 127 : 0 };
  };
  const answerLine = (_line: string, command: string, marker: string): string => {
    const { stdout, exitCode } = answer(command);
    return `${stdout}${marker}${exitCode}`;
  };
  return {
    attach: () => {},
    exec: (request) =>
      request.startsWith('{ ')
        ? { stdout: request.replace(SCRIPT_LINE, answerLine), stderr: '', exitCode: 0 }
        : { ...answer(request), stderr: '' },
  };
}
