import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { startSshd, whyNoSshd, whyNoTerminals } from '../../lab/sshd';
import { eventually } from './eventually';

const ISOLATED = ['--net', '--mount', '--uts', '--pid', '--fork', '--kill-child'];

/** Why no real routers can run here, if none can. */
export function whyNoRouters(): string | undefined {
  if (!existsSync('/usr/lib/frr/bgpd')) return 'FRR is not installed';
  if (whyNoSshd ?? whyNoTerminals) return whyNoSshd ?? whyNoTerminals;
  const probe = spawnSync('unshare', [...ISOLATED, 'ip', 'link', 'add', 'type', 'veth']);
  return probe.status === 0
    ? undefined
    : 'network namespaces with veth links cannot be made (needs iproute2)';
}

/** Everything lives in the namespaces, which end when this shell's input does: even if the tests are killed. */
const BOOT = `
  set -e
  hostname "$0"
  for folder in /run /etc/frr /var/tmp; do mount -t tmpfs none $folder; done
  install -d -o frr -g frr /run/frr
  touch /etc/frr/vtysh.conf /etc/frr/zebra.conf /etc/frr/bgpd.conf
  ip link set lo up
  for daemon in zebra bgpd; do /usr/lib/frr/$daemon --daemon -P 0; done
  echo booted
  read -r _`;

/**
 * Real FRR routers, each with a real sshd on loopback whose login enters the router's namespaces.
 * A router has no link but those made by `connect`, so none of its packets can leave.
 */
export function createRouterLab() {
  const closers: (() => Promise<unknown>)[] = [];

  async function addRouter(name: string) {
    const child = spawn('unshare', [...ISOLATED, 'sh', '-c', BOOT, name]);
    const exited = once(child, 'exit');
    closers.push(() => Promise.all([exited, child.stdin.destroy()]));
    let log = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log += chunk));
    await eventually(() => log.includes('booted') || child.exitCode !== null);
    if (child.exitCode !== null) throw new Error(`${name} did not start: ${log}`);

    const enter = ['--target', String(child.pid), '--net', '--mount', '--uts'];
    const sshd = await startSshd({
      config: [`ForceCommand VTYSH_HISTFILE=/dev/null exec nsenter ${enter.join(' ')} vtysh`],
    });
    closers.push(sshd.stop);
    const exec = (...command: string[]) =>
      execFileSync('nsenter', [...enter, ...command], {
        encoding: 'utf8',
        env: { PATH: process.env.PATH, VTYSH_HISTFILE: '/dev/null' },
      });
    const vtysh = (...lines: string[]) => exec('vtysh', ...lines.flatMap((line) => ['-c', line]));
    const { port, username, privateKey } = sshd;
    return { name, pid: String(child.pid), ssh: { port, username, privateKey }, exec, vtysh };
  }

  return {
    addRouter,
    /** Gives each of the two an `eth0`, with a cable between them. */
    connect(a: { pid: string }, b: { pid: string }) {
      const end = ({ pid }: { pid: string }) => ['name', 'eth0', 'netns', pid];
      execFileSync('ip', ['link', 'add', ...end(a), 'type', 'veth', 'peer', ...end(b)]);
    },
    stop: () => Promise.all(closers.splice(0).map((close) => close())),
  };
}
