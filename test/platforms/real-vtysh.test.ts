import { limits, open } from './support';
import { available, router } from './vtysh';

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
