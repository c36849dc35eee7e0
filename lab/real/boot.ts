import { resolve } from 'node:path';
import { shellQuoted } from '../../core/common/text';

export const PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin';

/** A node's users are mapped to ids that no account has, so its root has no rights on the machine. */
export const ID_MAP = '0 2000000000 65536';

/** Nodes share the machine's /usr, except for the places where a user's files or Nocturne itself can be. */
const HIDDEN = ['/usr/local', '/usr/src', '/usr/lib/node_modules', resolve(__dirname, '../..')].filter(
  (folder) => folder.startsWith('/usr/'),
);

/** The login is root already, and the real sudo refuses to run from files that another root owns. */
const SUDO = `#!/bin/sh
while getopts :nAEHSkp:u: _; do :; done
shift $((OPTIND - 1))
exec env "$@"`;

/**
 * The first stage runs as the machine's root, so the node cannot undo its mounts.
 * Debian lets only one group run lldpcli, so the node gets a copy.
 */
export const OUTER_BOOT = `set -e
for folder in ${HIDDEN.map(shellQuoted).join(' ')}; do
  [ ! -d "$folder" ] || mount -t tmpfs -o mode=755,size=4m none "$folder"
done
mkdir /usr/local/bin /usr/local/sbin
echo ${shellQuoted(SUDO)} >/usr/local/bin/sudo
printf '#!/bin/sh\\ncat >/dev/null\\n' >/usr/local/sbin/init
[ ! -e /usr/sbin/lldpcli ] || { cp /usr/sbin/lldpcli /usr/local/sbin; ln -s lldpcli /usr/local/sbin/lldpctl; }
ln -s /usr/bin/true /usr/local/bin/dmesg
chmod 755 /usr/local/bin /usr/local/sbin /usr/local/bin/sudo
find /usr/local/sbin -type f -exec chmod 755 {} +
exec unshare --user --keep-caps --net --mount --uts --ipc --pid --fork --kill-child sh -c '
  read -r pid _ </proc/self/stat && echo $pid && read -r _ &&
  exec setpriv --reuid 0 --regid 0 --clear-groups --inh-caps -all sh -c "$1" "$0"' "$0" "$1"`;

/**
 * The second stage builds the node's own files in memory. It becomes the first process, which ends when its
 * input does. The kernel then ends everything in the node, even if the lab's process was killed.
 */
export const INNER_BOOT = `set -e
umask 022
hostname "$0"
mount -t tmpfs -o mode=755,size=256m root /mnt
cd /mnt
mkdir -p usr proc sys dev/pts dev/shm etc/alternatives etc/pam.d etc/ssh etc/ssl root/.ssh run/sshd tmp var/tmp var/log var/lib
chmod 1777 tmp var/tmp dev/shm
ln -s usr/bin usr/sbin usr/lib usr/lib64 .
ln -s /run var/run
ln -s pts/ptmx /proc/self/fd dev
ln -s fd/0 dev/stdin; ln -s fd/1 dev/stdout; ln -s fd/2 dev/stderr
ln -s /proc/mounts etc/mtab
cp -RL /etc/ld.so.cache /etc/os-release /etc/protocols /etc/services /etc/iproute2 etc 2>/dev/null || true
(cd /etc/alternatives; cp -P awk which pager iptables* ip6tables* traceroute* /mnt/etc/alternatives) 2>/dev/null || true
mount --rbind /usr usr
mount -t proc proc proc
mount -t sysfs -o ro sysfs sys
mount -t devpts -o newinstance,ptmxmode=666,gid=5 devpts dev/pts
for device in null zero random urandom tty; do : >dev/$device; mount --bind /dev/$device dev/$device; done
pivot_root . .
umount --lazy .
cd /
ip link set lo up
echo booted
exec /usr/local/sbin/init >/dev/null 2>&1`;

const ACCOUNTS = { 'www-data': 33, frr: 101, sshd: 103, _lldpd: 104, dnsmasq: 105, nobody: 65534 };
const GROUPS = ['root:x:0:', 'tty:x:5:', 'frrvty:x:102:frr', 'nogroup:x:65534:'];

export interface Keys {
  hostKey: string;
  publicKey: string;
}

/** The files that every node starts with. */
export function systemFiles(name: string, keys: Keys, forceCommand?: string): Record<string, string> {
  const accounts = Object.entries(ACCOUNTS);
  return {
    '/etc/hostname': name,
    '/etc/hosts': `127.0.0.1 localhost\n127.0.1.1 ${name}`,
    '/etc/nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns',
    '/etc/passwd': [
      'root:*:0:0::/root:/bin/bash',
      ...accounts.map(([user, id]) => `${user}:*:${id}:${id}::/nonexistent:/usr/sbin/nologin`),
    ].join('\n'),
    '/etc/group': [...GROUPS, ...accounts.map(([user, id]) => `${user}:x:${id}:`)].join('\n'),
    '/etc/profile': "PS1='\\u@\\h:\\w\\$ '",
    '/etc/pam.d/other': 'auth sufficient pam_rootok.so\naccount sufficient pam_rootok.so',
    '/etc/ssh/ssh_host_ed25519_key': keys.hostKey,
    '/root/.ssh/authorized_keys': keys.publicKey,
    '/etc/ssh/sshd_config': [
      'HostKey /etc/ssh/ssh_host_ed25519_key',
      'KexAlgorithms curve25519-sha256',
      'AuthenticationMethods publickey',
      'PrintLastLog no',
      `SetEnv PATH=${PATH} LANG=C.UTF-8 HISTFILE=/dev/null VTYSH_HISTFILE=/dev/null`,
      ...(forceCommand ? [`ForceCommand ${forceCommand}`] : []),
    ].join('\n'),
  };
}

/** Shell commands that write these files, and make their folders. */
export function writeFiles(files: Record<string, string>): string {
  const folders = new Set(Object.keys(files).map((path) => shellQuoted(resolve(path, '..'))));
  return [
    `mkdir -p ${[...folders].join(' ')}`,
    ...Object.entries(files).map(
      ([path, text]) => `printf '%s\\n' ${shellQuoted(text.trimEnd())} >${shellQuoted(path)}`,
    ),
  ].join('\n');
}
