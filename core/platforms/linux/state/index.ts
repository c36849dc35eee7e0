import { fromCommand } from '../../shared/state';
import type { StateReaders } from '../../types/state';
import { readCertificates, readFiles } from './files';
import { readFirewall } from './firewall';
import { inSbin, parseNeighbours, parseQdiscs, readInterfaces } from './interfaces';
import { readRoutes, readRules } from './routes';
import { parseDaemons, parseListeners, parseUnits } from './services';
import { parseHosts, parseMounts, parseResolver, parseSysctls, SYSCTL_COMMAND } from './settings';

export const state: StateReaders = {
  interfaces: readInterfaces,
  qdiscs: fromCommand(inSbin('tc -s qdisc show'), parseQdiscs),
  routes: readRoutes,
  rules: readRules,
  arp: fromCommand('ip neigh show', (text) => parseNeighbours(text).slice(0, 2000)),
  firewall: readFirewall,
  sysctls: fromCommand(SYSCTL_COMMAND, parseSysctls),
  resolver: fromCommand('cat /etc/resolv.conf || true', parseResolver),
  hosts: fromCommand('cat /etc/hosts', parseHosts),
  async listeners(node) {
    const text = await node.runAsRoot('ss -lntup');
    return text === undefined ? undefined : parseListeners(text);
  },
  units: fromCommand(
    'test -d /run/systemd/system && systemctl list-units --all --type=service,socket,timer --plain --no-legend --no-pager',
    parseUnits,
  ),
  daemons: fromCommand('ps -eo pid,ppid,stat,tty,user:32,comm', parseDaemons),
  async mounts(node) {
    // Only local file systems are measured, because `df` hangs on a server that is gone.
    const [table, space = ''] = await Promise.all([
      node.run('cat /proc/mounts'),
      node.run('df -a -l -B1 --output=size,avail,itotal,iavail,target || true'),
    ]);
    return table === undefined ? undefined : parseMounts(table, space);
  },
  files: readFiles,
  certificates: readCertificates,
};
