import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually } from '../support/eventually';

const LLDPD = '/usr/sbin/lldpd';

export function whyNoLldpd(): string | undefined {
  if (!existsSync(LLDPD)) return `${LLDPD} is not installed`;
  return spawnSync('unshare', ['--net', '--uts', 'true']).status === 0
    ? undefined
    : 'namespaces are not allowed';
}

/**
 * Two hosts that run lldpd, each in namespaces of its own, with a cable between them. With a host's `path`
 * first on the PATH, the networking commands run inside it.
 */
export async function startCabledHosts(names: [string, string]) {
  const hosts = await Promise.all(names.map(startHost));
  const [left, right] = hosts;
  left.run(`ip link add left0 type veth peer name right0 netns ${right.pid}`);
  left.run('ip address add 198.18.7.1/24 dev left0 && ip link set left0 up');
  right.run('ip address add 198.18.7.2/24 dev right0 && ip link set right0 address 02:00:00:00:00:22 up');
  left.run(
    'ip neigh add 198.18.7.2 lladdr 02:00:00:00:00:22 dev left0 && ip route add default via 198.18.7.2',
  );
  for (const host of hosts) {
    await eventually(() => host.run('lldpcli update; lldpctl').includes('SysName'));
  }
  return hosts;
}

async function startHost(name: string) {
  const path = mkdtempSync(join(tmpdir(), 'nocturne-lldpd-'));
  chmodSync(path, 0o755);
  writeFileSync(
    join(path, 'lldpd.conf'),
    `configure system hostname ${name}\nconfigure lldp tx-interval 1\n`,
  );
  // Its own /run holds its control socket, and its own process namespace ends its children with it.
  // The shell stays in front, since lldpd changes user and so would miss the signal of --kill-child.
  const script = `mount -t tmpfs none /run && hostname ${name} && { ${LLDPD} -d -O ${path}/lldpd.conf & wait; }`;
  const daemon = spawn(
    'unshare',
    ['--net', '--uts', '--mount', '--pid', '--kill-child', 'sh', '-c', script],
    {
      stdio: 'ignore',
    },
  );
  const exited = once(daemon, 'exit');
  const enter = `nsenter -t ${daemon.pid} --net --uts --mount`;
  const run = (command: string) =>
    execFileSync('sh', ['-c', `${enter} sh -c '${command}'`], { encoding: 'utf8', stdio: 'pipe' });
  await eventually(
    () => existsSync(`/proc/${daemon.pid}/root/run/lldpd.socket`) && run('uname -n').trim() === name,
  );
  for (const program of ['ip', 'bridge', 'lldpctl', 'uname']) {
    const wrapper = `#!/bin/sh\nPATH=/usr/bin:/bin:/usr/sbin:/sbin exec ${enter} ${program} "$@"\n`;
    writeFileSync(join(path, program), wrapper, { mode: 0o755 });
  }
  return {
    name,
    path,
    pid: daemon.pid,
    run,
    async stop() {
      daemon.kill('SIGKILL');
      await exited;
      rmSync(path, { recursive: true, force: true });
    },
  };
}
