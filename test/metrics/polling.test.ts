import { Devices } from '../../core/devices';
import { collectMetrics } from '../../features/metrics/collect';
import { startLabSsh } from '../../lab/ssh';
import { eventually } from '../support/eventually';
import { type Snmpd, silentUdpPort, startSnmpd, whyNoSnmpd } from '../support/snmpd';
import { useMetrics } from './support';

const lab = useMetrics();
const FIVE = '1.3.6.1.4.1.8072.9.1.0';

afterEach(() => lab.db.run`delete from metrics`);

const dueNow = () => lab.db.run`update metrics set due_at = now() where due_at is not null`;
const collect = (signal = new AbortController().signal) => collectMetrics(lab.services, signal);

test('with nothing to poll, the workflow ends', async () => {
  await lab.metric(await lab.node('quiet'), 'pushed');
  expect(await collect()).toEqual({ kind: 'end' });
});

test('a script derives a value from current values only', async () => {
  const node = await lab.node('derived');
  await lab.db
    .run`insert into scripts (name, description, source, saved_by) values ('share', '', 'return 100 * input.used / input.size', ${lab.admin.id})`;
  await (await lab.metric(node, 'used', undefined, Date.now() - 61_000)).push(3);
  const size = await lab.metric(node, 'size');
  await size.push(10);
  const share = await lab.metric(node, 'share', { origin: 'script', script: 'share' });
  await collect();
  expect(await share.get()).toMatchObject({ state: 'error', problem: expect.stringMatching(/no number/) });

  await lab.ok(lab.admin.post('/v1/metrics/push', { node, samples: [{ name: 'size', value: 12 }] }));
  await dueNow();
  await collect();
  expect(await share.get()).toMatchObject({ state: 'ok', value: 25 });
  expect((await lab.events(node, 'SYS_COLLECTION')).map(({ name }) => name)).toEqual([
    'SYS_COLLECTION_FAILED',
    'SYS_COLLECTION_RESTORED',
  ]);
});

test('two collectors send a shared command once, and never once it has stopped being read-only', async () => {
  const outputs = { 'free -m': 'Mem: 800 200\npassword=90210777\n', 'pgrep -c nginx': '0\n' };
  const exec = (command: string) => ({
    stdout: outputs[command] ?? '',
    stderr: '',
    exitCode: command === 'free -m' ? 0 : 1,
  });
  const login = { username: 'ops', password: 'quartz-heron-4417' };
  const server = await startLabSsh({ attach() {}, exec }, login);
  lab.services.devices = new Devices(lab.services);
  try {
    const node = await lab.node('web', { ssh: { port: server.port, ...login } });
    const bySsh = (name: string, command: string, pattern?: string) =>
      lab.metric(node, name, { origin: 'ssh', command, pattern });
    const metrics = [
      await bySsh('total', 'free -m', '^Mem: (\\d+)'),
      await bySsh('used', 'free -m', '^Mem: \\d+ (\\d+)'),
      await bySsh('workers', 'pgrep -c nginx'),
      await bySsh('digits', 'free -m', '(902\\d+)'),
    ];
    await Promise.all([collect(), collect()]);
    expect(await Promise.all(metrics.map(async ({ get }) => (await get()).value))).toEqual([
      800,
      200,
      0,
      null,
    ]);
    expect(server.commands).toEqual(Object.keys(outputs));

    await lab.ok(lab.admin.patch(`/v1/objects/${node}`, { platform: 'ios' }));
    await dueNow();
    await collect();
    expect((await metrics[0]!.get()).problem).toMatch(/only a read-only command/);
    expect(server.commands).toHaveLength(2);
    expect((await lab.admin.patch(metrics[0]!.path, { enabled: false })).body.state).toBe('disabled');
  } finally {
    await lab.services.devices.close();
    await server.close();
  }
});

(whyNoSnmpd ? describe.skip : describe)('by SNMP', () => {
  let snmpd: Snmpd;
  beforeAll(async () => {
    snmpd = await startSnmpd([`override .${FIVE} integer 5`]);
  });
  afterAll(() => snmpd.close());

  async function agent(name: string, port = snmpd.port, more = {}) {
    const node = await lab.node(name, more);
    await lab.ok(lab.admin.put(`/v1/objects/${node}/snmp`, { ...snmpd.v2c, port }));
    return node;
  }

  test('a live node is polled again and again while a dead one is still awaited', async () => {
    const hole = await silentUdpPort();
    await lab.ok(lab.admin.put('/v1/settings/SNMP.Timeout', { value: 15_000 }));
    const [live, dead, unmanaged] = [
      await agent('live'),
      await agent('dead', hole.port),
      await agent('off', snmpd.port, { managed: false }),
    ];
    const bySnmp = (node: number, oid: string) => lab.metric(node, oid, { origin: 'snmp', oid });
    const [awaited, skipped] = [await bySnmp(dead, FIVE), await bySnmp(unmanaged, FIVE)];
    const [gauge, absent] = [await bySnmp(live, FIVE), await bySnmp(live, '1.3.6.1.2.1.1.3')];
    const packets = await bySnmp(live, '1.3.6.1.2.1.11.1.0');

    const stop = new AbortController();
    const collecting = collect(stop.signal).catch(() => {});
    await eventually(async () => (await gauge.get()).value === 5);
    const rate = await eventually(async () => (await dueNow()) && (await packets.get()).value);
    stop.abort();
    await Promise.all([collecting, hole.close()]);

    // The agent counts requests, and has had one for each poll of three OIDs.
    expect(rate).toBeLessThanOrEqual(2);
    expect((await absent.get()).problem).toMatch(/no value at/);
    expect([await awaited.get(), await skipped.get()]).toMatchObject([
      { state: 'no-data' },
      { state: 'disabled', value: null },
    ]);
  });

  test('a node that does not answer raises one event for all its metrics', async () => {
    const hole = await silentUdpPort();
    await lab.ok(lab.admin.put('/v1/settings/SNMP.Timeout', { value: 100 }));
    const node = await agent('silent', hole.port);
    for (const name of 'abc') await lab.metric(node, name, { origin: 'snmp', oid: FIVE });
    await collect();
    await Promise.all([hole.close(), lab.admin.delete('/v1/settings/SNMP.Timeout')]);
    expect(await lab.events(node, 'SYS_COLLECTION')).toMatchObject([
      { message: expect.stringMatching(/and 2 others cannot be collected: silent does not answer SNMP/) },
    ]);
  });

  test("a walk is paged, and leaves out the agent's security tables", async () => {
    const node = await agent('walked');
    const walk = async (fields: object) => (await lab.admin.post('/v1/snmp/walk', { node, ...fields })).body;
    const lines: string[] = [];
    for (let after: string | undefined | null; after !== null; ) {
      const page = await walk({ oid: '.1.3.6.1.6.3', limit: 7, after });
      lines.push(...page.values);
      after = page.next;
    }
    expect(lines).toContainEqual(expect.stringMatching(/^1.3.6.1.6.3.15.1.1.1.0 = counter32: \d+$/));
    expect(lines.filter((line) => /^1.3.6.1.6.3.(16|15.1.2)\./.test(line))).toEqual([]);
    expect((await walk({ oid: '1.3.6.1.6.3.18.1' })).reason).toMatch(/security settings/);
  });
});
