import type { LabScript } from '../../lab/model';
import { eventually } from '../support/eventually';
import { createRouterLab, whyNoRouters } from '../support/frr';
import { call, finish, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const BGP_PASSWORD = 'tundra-Ledger-82';
const COMMAND_LOG = '/run/frr/commands.log';
const SIDES = [
  { name: 'edge1', as: 64500, address: '198.51.100.1', prefix: '203.0.113.0/25' },
  { name: 'edge2', as: 64501, address: '198.51.100.2', prefix: '203.0.113.128/25' },
];

const reason = whyNoRouters();
if (reason) process.stderr.write(`Skipping the tests on real routers: ${reason}\n`);

/** It is told nothing of the fault: the router, the AS and the neighbour all come from what it reads. */
const engineer: LabScript = (request) => {
  const results = resultsIn(request);
  const [survey, config] = results;
  if (!survey)
    return { calls: [call('execute-fleet-command', { platform: 'frr', commands: ['show bgp summary'] })] };

  const culprit = survey.split('## ').find((entry) => entry.includes('Idle (Admin)'));
  const router = culprit?.match(/node: (\S+)/)?.[1];
  if (!router) return finish('No session is shut down.');
  if (!config) return { calls: [ssh(router, 'show running-config')] };

  const process = config.match(/^router bgp \d+/m)?.[0];
  const [shutdown, neighbor] = config.match(/neighbor (\S+) shutdown/) ?? [];
  if (results.length === 2)
    return { calls: [ssh(router, `configure terminal\n${process}\nno ${shutdown}\nend`)] };
  if (/BGP state = Established/.test(results.at(-1)!)) return finish(`${neighbor} on ${router} is up again.`);
  return { calls: [ssh(router, `show bgp neighbors ${neighbor}`)] };
};

(reason ? describe.skip : describe)(`two real FRR routers${reason ? ` (${reason})` : ''}`, () => {
  const nocturne = useNocturne();
  const lab = createRouterLab();
  let edge1;
  let edge2;
  const session = (router) => Object.values<any>(JSON.parse(router.vtysh('show bgp neighbors json')))[0];
  const established = () => session(edge1).bgpState === 'Established';

  afterAll(lab.stop);
  beforeAll(async () => {
    edge1 = await lab.addRouter('edge1');
    edge2 = await lab.addRouter('edge2');
    await lab.connect(edge1, edge2);
    for (const [index, router] of [edge1, edge2].entries()) {
      const [own, peer] = [SIDES[index]!, SIDES[1 - index]!];
      router.exec('ip', 'address', 'add', `${own.address}/30`, 'dev', 'eth0');
      router.exec('ip', 'link', 'set', 'eth0', 'up');
      router.vtysh(
        ...['configure terminal', `log file ${COMMAND_LOG}`, 'log commands', `router bgp ${own.as}`],
        ...[`bgp router-id ${own.address}`, 'no bgp ebgp-requires-policy', 'no bgp network import-check'],
        ...[`remote-as ${peer.as}`, `password ${BGP_PASSWORD}`, 'timers connect 1'].map(
          (setting) => `neighbor ${peer.address} ${setting}`,
        ),
        ...['address-family ipv4 unicast', `network ${own.prefix}`],
      );
      const node = { class: 'node', name: own.name, address: '127.0.0.1', ssh: router.ssh };
      await nocturne.ok(nocturne.admin.post('/v1/objects', node));
    }
    await eventually(established);
  });

  test('their platform is detected', async () => {
    const { items } = await nocturne.ok(nocturne.admin.post('/v1/nodes/check', {}));
    expect(items).toMatchObject(Array(2).fill({ login: true, privileged: true, platform: 'frr' }));
  });

  test('a BGP session that was shut down is found, and fixed once after approval', async () => {
    const routes = () => edge1.exec('ip', 'route', 'show', 'proto', 'bgp');
    edge2.vtysh('configure terminal', 'router bgp 64501', 'neighbor 198.51.100.1 shutdown');
    await eventually(() => !established() && routes() === '');

    // A real model takes seconds to reply, which is the time that BGP needs to come up.
    const task = await nocturne.task(async (request) => {
      if (resultsIn(request).length === 3) await eventually(established);
      return engineer(request);
    });
    const approval = await task.approval();
    expect(approval).toMatchObject({
      targets: [{ name: 'edge2' }],
      command: 'configure terminal\nrouter bgp 64501\nno neighbor 198.51.100.1 shutdown\nend',
    });
    expect(session(edge2).adminShutDown).toBe(true);

    await nocturne.approve(approval);
    expect((await task.until('completed')).explanation).toBe('198.51.100.1 on edge2 is up again.');
    await eventually(() => routes().includes('203.0.113.128/25'));

    const repairs = (router) => router.exec('cat', COMMAND_LOG).match(/no neighbor \S+ shutdown/g) ?? [];
    expect([repairs(edge1).length, repairs(edge2).length]).toEqual([0, 1]);
    expect((await nocturne.admin.get('/v1/ledger')).body.items).toMatchObject([
      { nodeName: 'edge2', state: 'done' },
    ]);

    expect(edge2.vtysh('show running-config')).toContain(BGP_PASSWORD);
    expect(resultsIn(task.requests.at(-1)!)[1]).toMatch(/neighbor 198\.51\.100\.1 password \S+/);
    const everything = [task.requests.map(({ body }) => body), await task.run(), nocturne.log()];
    expect(JSON.stringify(everything)).not.toContain(BGP_PASSWORD);
  });

  test('a line that FRR refuses fails the change, and the next line is not sent', async () => {
    const change =
      'configure terminal\nrouter bgp 64500\nneighbor 198.51.100.9 shutdown\nneighbor 198.51.100.2 shutdown';
    const task = await nocturne.task(replies({ calls: [ssh('edge1', change)] }));
    await nocturne.approve(await task.approval());
    await task.until('completed');
    expect(resultsIn(task.requests[1]!)[0]).toMatch(
      /status="failed".*% Specify remote-as.*Not sent: line 4/s,
    );
    expect(established()).toBe(true);
  });
});
