import { linesOf, rowsOf } from '../../shared/text';
import type { HostsEntry, Mount, Resolver } from '../../types/host-state';

const MAX_HOSTS = 1000;
const SYSCTLS = [
  'ipv4/ip_forward',
  'ipv4/ip_default_ttl',
  'ipv4/ip_local_port_range',
  'ipv4/ip_no_pmtu_disc',
  'ipv4/icmp_echo_ignore_all',
  'ipv4/tcp_syncookies',
  'ipv4/tcp_mtu_probing',
  'ipv4/fib_multipath_hash_policy',
  'ipv4/conf/*/forwarding',
  'ipv4/conf/*/rp_filter',
  'ipv4/conf/*/arp_ignore',
  'ipv4/conf/*/proxy_arp',
  'ipv6/conf/*/disable_ipv6',
  'ipv6/conf/all/forwarding',
  'core/somaxconn',
  'netfilter/nf_conntrack_max',
];

/** `grep` reads only these, where `sysctl -a` would read thousands. Some exist only with their kernel module. */
export const SYSCTL_COMMAND = `grep -s . ${SYSCTLS.map((name) => `/proc/sys/net/${name}`).join(' ')} || true`;

export function parseSysctls(text: string): Record<string, string> | undefined {
  const rows = rowsOf(text, /^\/proc\/sys\/(?<path>.+):(?<value>[^:]*)$/);
  if (rows.length === 0) return undefined;
  return Object.fromEntries(
    rows.map(({ path = '', value = '' }) => [path.replaceAll('/', '.'), value.replace(/\s+/g, ' ')]),
  );
}

function wordsByLine(text: string): string[][] {
  return linesOf(text).map((line) => line.replace(/[#;].*/, '').match(/\S+/g) ?? []);
}

export function parseResolver(text: string): Resolver {
  const valuesOf = (...names: string[]): string[] =>
    wordsByLine(text).flatMap(([name = '', ...values]) => (names.includes(name) ? values : []));
  return {
    nameservers: valuesOf('nameserver'),
    search: valuesOf('search', 'domain'),
    options: valuesOf('options'),
  };
}

export function parseHosts(text: string): HostsEntry[] {
  return wordsByLine(text)
    .flatMap(([address, ...names]) => (address && names.length > 0 ? { address, names } : []))
    .slice(0, MAX_HOSTS);
}

/** Mounts of the kernel, and those that come and go with logins and containers. */
const PASSING_MOUNT =
  /^\/(?:proc|sys|dev(?!\/shm)|snap|run\/(?:user|netns|docker|containerd|credentials|snapd)|var\/lib\/(?:docker|kubelet|containers)\/)(?:\/|$|(?<=\/))/;

/** A later mount on the same path hides the earlier one. */
export function parseMounts(table: string, space: string): Mount[] {
  const sizes = new Map(
    rowsOf(
      space,
      /^ *(?<bytes>\d+) +(?<free>\d+) +(?<inodes>\d+|-) +(?<freeInodes>\d+|-) +(?<path>\/.*)/,
    ).map((row) => [row.path, row]),
  );
  const mounts = new Map<string, Mount>();
  for (const row of rowsOf(table, /^(?<device>\S+) (?<path>\S+) (?<type>\S+) (?<access>r[ow])/)) {
    const { device = '', type = '', access } = row;
    const path = (row.path ?? '').replaceAll('\\040', ' ');
    if (PASSING_MOUNT.test(path) || type === 'autofs') continue;
    const size = sizes.get(path);
    mounts.set(path, {
      path,
      device,
      type,
      readOnly: access === 'ro',
      ...(Number(size?.bytes) > 0 && { bytes: Number(size?.bytes), freeBytes: Number(size?.free) }),
      ...(Number(size?.inodes) > 0 && { inodes: Number(size?.inodes), freeInodes: Number(size?.freeInodes) }),
    });
  }
  return [...mounts.values()];
}
