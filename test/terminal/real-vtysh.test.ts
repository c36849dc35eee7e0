import { spawn, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { Duplex } from 'node:stream';
import { limits, open } from './support';

const ISOLATED = ['--net', '--mount', '--pid', '--fork', '--kill-child'];
const available =
  existsSync('/usr/lib/frr/bgpd') && spawnSync('unshare', [...ISOLATED, 'script', '-V']).status === 0;

/** A real bgpd in namespaces of its own, and a login shell on a real pty. */
function router(loginShell) {
  const boot = `
    mount -t tmpfs none /run && mount -t tmpfs none /etc/frr && mount -t tmpfs none /var/tmp &&
    install -d -o frr -g frr /run/frr && touch /etc/frr/vtysh.conf /etc/frr/bgpd.conf &&
    /usr/lib/frr/bgpd --daemon --no_zebra -P 0 >/dev/null 2>&1 &&
    script -qc "$0" /dev/null`;
  const env = { PATH: process.env.PATH, HOME: '/run', TERM: 'vt100', VTYSH_HISTFILE: '/run/history' };
  const child = spawn('unshare', [...ISOLATED, 'sh', '-c', boot, loginShell], { env });
  return { child, stream: Duplex.from({ readable: child.stdout, writable: child.stdin }) };
}

(available ? describe : describe.skip)(
  'real vtysh (needs FRR, script and the right to make namespaces)',
  () => {
    test.each([
      ['vtysh', null],
      ['bash --norc', 'frr'],
      ["PS1='r1# ' sh", 'frr'],
    ])('from the login shell %s', async (loginShell, platform) => {
      const { child, stream } = router(loginShell);
      try {
        const terminal = await open(stream, platform);
        expect(terminal.platform).toBe('frr');
        const run = (command) => terminal.run(command, limits);
        const description = `neighbor 127.0.0.2 description ${'a long text '.repeat(6)}end`;
        const change = await run(
          `conf t\nrouter bgp 64500\nneighbor 127.0.0.2 remote-as 64501\n${description}`,
        );
        expect(change.ok).toBe(true);
        expect(change.output.split('\n')).toHaveLength(4);
        expect((await run('show running-config')).output).toMatch(
          new RegExp(`^Building.*${description}\n.*end$`, 's'),
        );
        expect(await run('show nonsense')).toMatchObject({
          ok: false,
          output: '% Unknown command: show nonsense',
        });
        expect((await run('conf t\nrouter bgp 64500\nneighbor 127.0.0.9 shutdown')).ok).toBe(false);
        expect(terminal.reusable).toBe(true);
        await expect(run('exit\necho escaped')).rejects.toMatchObject({ reason: 'closed' });
      } finally {
        child.kill('SIGKILL');
      }
    });
  },
);
