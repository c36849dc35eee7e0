import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import fc from 'fast-check';
import { liveRedactor } from '../../core/access/redaction';
import { snmpGet, snmpWalk } from '../../core/snmp';
import { compareOids, decode } from '../../core/snmp/values';
import { type Estate, startEstate } from '../estate/support';
import { type Snmpd, startSnmpd, whyNoSnmpd } from '../support/snmpd';

const SYSTEM = '1.3.6.1.2.1.1';
const LOCATION = `${SYSTEM}.6.0`;
const signal = new AbortController().signal;

test('a 64-bit counter is exact, with or without the zero that BER puts before it', () => {
  fc.assert(
    fc.property(fc.bigInt(0n, 2n ** 64n - 1n), fc.boolean(), (count, padded) => {
      const value = Buffer.from(count.toString(16).padStart(padded ? 18 : 16, '0'), 'hex');
      expect(decode({ oid: '1.3', type: 70, value }).value).toBe(count);
    }),
    { seed: 1 },
  );
});

test('octets that are not text are shown as hex, and OIDs sort by number', () => {
  const shown = (hex: string) => decode({ oid: '1.3', type: 4, value: Buffer.from(hex, 'hex') }).value;
  expect(['00163e0a0bff', '6574683000', '00', ''].map(shown)).toEqual([
    '00:16:3e:0a:0b:ff',
    'eth0',
    '00',
    '',
  ]);
  expect(['1.3.10', '1.3.9.0', '1.3.9', '1.3'].sort(compareOids)).toEqual([
    '1.3',
    '1.3.9',
    '1.3.9.0',
    '1.3.10',
  ]);
});

(whyNoSnmpd ? describe.skip : describe)('against snmpd', () => {
  let estate: Estate;
  let snmpd: Snmpd;

  beforeAll(async () => {
    estate = await startEstate();
    snmpd = await startSnmpd([
      'sysLocation Rack 4',
      'createUser signer SHA signing-phrase',
      'rouser signer auth',
      'sysContact ask for c0mmunity-of-the-lab',
    ]);
    const { db, bus, vault } = estate.services;
    Object.assign(estate.services, liveRedactor(db, bus, vault, []));
    await estate.admin.put('/v1/settings/SNMP.Timeout', { value: 1000 });
  });
  afterAll(() => Promise.all([estate.close(), snmpd.close()]));

  async function nodeWith(name: string, login: object) {
    const id = await estate.node(name);
    expect((await estate.admin.put(`/v1/objects/${id}/snmp`, login)).status).toBe(204);
    return id;
  }

  test.each(['v2c', 'v3'] as const)(
    '%s reads many values in order, and says which are missing',
    async (version) => {
      const id = await nodeWith(version, snmpd[version]);
      const oids = [...Array(40).fill(LOCATION), '1.3.6.1.2.1.31.1.1.1.6.1', `${SYSTEM}.99.4294967295`];
      const values = await snmpGet(estate.services, id, oids, signal);
      expect(values.slice(39)).toMatchObject([
        { type: 'string', value: 'Rack 4' },
        { type: 'counter64', value: expect.any(BigInt) },
        { type: 'missing', value: null },
      ]);
    },
  );

  test('a walk stays in its subtree, can be resumed, and hides a stored community', async () => {
    const id = await nodeWith('walked', snmpd.v2c);
    const whole = await snmpWalk(estate.services, id, SYSTEM, signal);
    const first = await snmpWalk(estate.services, id, SYSTEM, signal, { limit: 5 });
    const rest = await snmpWalk(estate.services, id, SYSTEM, signal, { after: first.values[4]!.oid });
    expect([whole.truncated, first.truncated]).toEqual([false, true]);
    expect([...first.values, ...rest.values].map(({ oid }) => oid)).toEqual(
      whole.values.map(({ oid }) => oid),
    );
    expect(whole.values.at(-1)!.oid).toMatch(/^1\.3\.6\.1\.2\.1\.1\.9\./);
    expect(whole.values[3]!.value).toMatch(/^ask for (?!c0mmunity)/);
  });

  test('a wrong login is explained', async () => {
    const read = async (name: string, login: object) =>
      snmpGet(estate.services, await nodeWith(name, login), [LOCATION], signal);
    await expect(read('a', { ...snmpd.v2c, community: 'another' })).rejects.toThrow(/community is wrong/);
    await expect(read('b', { ...snmpd.v3, authPassword: 'another phrase' })).rejects.toThrow(/Wrong Digest/);
    await expect(read('c', { ...snmpd.v3, username: 'nobody' })).rejects.toThrow(/Unknown User Name/);
    const { status, body } = await estate.admin.put('/v1/objects/a/snmp', { version: '3' });
    expect([status, body.reason]).toEqual([400, 'username: version 3 needs one']);
  });

  test('a version 3 reply that has lost its signature is not believed', async () => {
    const [signed, unsigned] = ['040101020103', '040100020103'];
    const relay = createSocket('udp4').bind(0, '127.0.0.1');
    await once(relay, 'listening');
    let asker = 0;
    relay.on('message', (packet, { port }) => {
      if (port === snmpd.port)
        return relay.send(
          Buffer.from(packet.toString('hex').replace(signed, unsigned), 'hex'),
          asker,
          '127.0.0.1',
        );
      asker = port;
      relay.send(packet, snmpd.port, '127.0.0.1');
    });
    const login = { version: '3', username: 'signer', authProtocol: 'sha', authPassword: 'signing-phrase' };
    const read = async (port: number) =>
      snmpGet(estate.services, await nodeWith(`port-${port}`, { ...login, port }), [LOCATION], signal);
    try {
      expect(await read(snmpd.port)).toMatchObject([{ value: 'Rack 4' }]);
      await expect(read(relay.address().port)).rejects.toThrow(/not authenticated/);
    } finally {
      relay.close();
    }
  });

  test('a login is inherited, never returned, and cannot be sent elsewhere by an editor', async () => {
    const [site, other] = [await estate.container('site'), await estate.container('other')];
    const heir = await estate.node('heir', { parentId: site });
    const outsider = await estate.node('outsider', { parentId: other });
    await estate.admin.put(`/v1/objects/${site}/snmp`, snmpd.v3);
    expect(await snmpGet(estate.services, heir, [LOCATION], signal)).toMatchObject([{ value: 'Rack 4' }]);
    await expect(snmpGet(estate.services, outsider, [LOCATION], signal)).rejects.toThrow(/no SNMP login/);

    const shown = await estate.admin.get(`/v1/objects/${heir}/snmp`);
    expect(shown.body.login).toMatchObject({ version: '3', inherited: true });
    expect(JSON.stringify([shown.body, (await estate.admin.get('/v1/audit')).body])).not.toMatch(
      /of-the-lab/,
    );

    const editor = await estate.asUser({ grants: { modify: [site, other] } });
    const attempts = [
      await editor.put(`/v1/objects/${heir}/snmp`, snmpd.v2c),
      await editor.patch(`/v1/objects/${heir}`, { address: '127.0.0.9' }),
      await editor.post('/v1/objects', { class: 'node', name: 'new', address: '127.0.0.9', parentId: site }),
      await editor.patch(`/v1/objects/${outsider}`, { parentId: site }),
      await editor.post(`/v1/import?parent=site`, 'name,address\nheir,127.0.0.9', {
        'Content-Type': 'text/plain',
      }),
      await editor.post(`/v1/import?parent=site`, 'name,address\nnew,127.0.0.9', {
        'Content-Type': 'text/plain',
      }),
    ];
    expect(attempts.map(({ body }) => body.reason)).toEqual([
      expect.stringContaining('administer'),
      ...Array(5).fill(expect.stringContaining('SNMP login')),
    ]);
    expect((await editor.patch(`/v1/objects/${heir}`, { description: 'Top of rack' })).status).toBeLessThan(
      300,
    );
  });
});
