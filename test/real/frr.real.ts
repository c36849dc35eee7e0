import { limits, open } from '../platforms/support';
import { router } from '../platforms/vtysh';

async function onRouter(locale: string, work: (run) => Promise<void>) {
  const { child, stream } = router(`LC_ALL=${locale} vtysh`, ['zebra', 'bgpd', 'ospfd', 'staticd']);
  try {
    const terminal = await open(stream, 'frr');
    await work((command: string) => terminal.run(command, limits));
  } finally {
    child.kill('SIGKILL');
  }
}

test('ping is stopped after a few seconds, with its totals, and the next line still runs', () =>
  onRouter('C', async (run) => {
    const result = await run('ping 127.0.0.1\nshow version');
    expect(result).toMatchObject({ ok: true, stopped: true });
    expect(result.output).toMatch(/icmp_seq=1 .*\b\d packets transmitted, \d received.*FRRouting/s);
  }));

test('a ping that cannot start has failed', () =>
  onRouter('C', async (run) => {
    // The router's namespace has no route out.
    expect(await run('ping 192.0.2.1')).toMatchObject({ ok: false, stopped: undefined });
  }));

test('notices do not stop a change, and refusals without % do', () =>
  onRouter('C', async (run) => {
    const everyday = `configure terminal
      ip prefix-list mine seq 5 permit 192.0.2.0/24
      ip route 192.0.2.0/24 blackhole
      route-map out permit 10
      match ip address prefix-list mine
      set community 64500:1
      router bgp 64500
      bgp router-id 192.0.2.1
      bgp graceful-restart
      timers bgp 3 9
      neighbor 127.0.0.2 remote-as 64501
      neighbor 127.0.0.2 password hunter2
      neighbor 127.0.0.2 tcp-mss 1400
      neighbor 127.0.0.2 graceful-restart
      address-family ipv4 unicast
      network 192.0.2.0/24
      redistribute static
      neighbor 127.0.0.2 route-map later in
      exit-address-family
      router ospf
      ospf router-id 192.0.2.1
      auto-cost reference-bandwidth 10000
      passive-interface lo
      network 192.0.2.0/24 area 0
      interface lo
      ip address 192.0.2.1/32
      ip ospf cost 5
      no shutdown
      do write memory
      end`;
    expect(await run(everyday)).toEqual({ ok: true, truncated: false, output: expect.any(String) });

    for (const refused of ['router bgp 64999', 'router ospf\nnetwork 192.0.2.0/24 area 1']) {
      const result = await run(`configure terminal\n${refused}\nhostname changed`);
      expect(result).toMatchObject({ ok: false, output: expect.stringContaining('Not sent: line') });
    }
  }));

const DESCRIBE = 'configure terminal\ninterface lo\ndescription 机房 Узел связи č\nend';

test('a description in any script arrives whole', () =>
  onRouter('C.UTF-8', async (run) => {
    expect((await run(DESCRIBE)).ok).toBe(true);
    expect((await run('show running-config')).output).toContain(' description 机房 Узел связи č\n');
  }));

test('where the locale makes vtysh take such text as keys, nothing is sent', () =>
  onRouter('C', async (run) => {
    expect(await run(DESCRIBE)).toMatchObject({
      ok: false,
      output: expect.stringContaining('Nothing was sent'),
    });
  }));
