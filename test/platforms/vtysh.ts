import { spawn, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { Duplex } from 'node:stream';

const ISOLATED = ['--net', '--mount', '--pid', '--fork', '--kill-child'];
export const available =
  existsSync('/usr/lib/frr/bgpd') && spawnSync('unshare', [...ISOLATED, 'script', '-V']).status === 0;

/** Real FRR daemons in namespaces of their own, and a login shell on a real pty. */
export function router(loginShell, daemons = ['bgpd --no_zebra']) {
  const starts = daemons.map((daemon) => `/usr/lib/frr/${daemon} --daemon -P 0 >/dev/null 2>&1`);
  const boot = `
    mount -t tmpfs none /run && mount -t tmpfs none /etc/frr && mount -t tmpfs none /var/tmp &&
    install -d -o frr -g frr /run/frr && touch /etc/frr/vtysh.conf /etc/frr/bgpd.conf /etc/frr/zebra.conf /etc/frr/ospfd.conf /etc/frr/staticd.conf &&
    ip link set lo up && ${starts.join(' && ')} &&
    script -qc "$0" /dev/null`;
  const env = { PATH: process.env.PATH, HOME: '/run', TERM: 'vt100', VTYSH_HISTFILE: '/run/history' };
  const child = spawn('unshare', [...ISOLATED, 'sh', '-c', boot, loginShell], { env });
  return { child, stream: Duplex.from({ readable: child.stdout, writable: child.stdin }) };
}
