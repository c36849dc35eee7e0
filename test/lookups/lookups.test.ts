import fc from 'fast-check';
import { checkContacts } from '../../engine/gate/outside-hosts';
import { Registry } from '../../engine/gate/registry';
import { assessDns, serversFor } from '../../features/lookups/dns';
import { skill } from '../../features/lookups/skill';
import { addressBehind, asAddress, reversed } from '../../features/lookups/subjects';
import { serveDns, servePages } from '../knowledge/servers';
import { startApi, type TestApi } from '../support/api';

let api: TestApi;
let dns: Awaited<ReturnType<typeof serveDns>>;
let rdap: Awaited<ReturnType<typeof servePages>>;
let bystander: typeof rdap;

const set = async (name: string, value: unknown) =>
  expect((await api.admin.put(`/v1/settings/Lookups.${name}`, { value })).status).toBe(200);
const ask = async (kind: string, body: object) => (await api.admin.post(`/v1/lookups/${kind}`, body)).body;
const whois = (query: string) => ask('whois', { query });
const card = (...properties: string[][]) => [
  'vcard',
  properties.map(([name, value]) => [name, {}, 'text', value]),
];
const redirect = (Location: string) => ({ status: 302, headers: { Location } });

beforeAll(async () => {
  api = await startApi({ services: { registry: new Registry([], [skill]) } });
  [rdap, bystander] = await Promise.all([servePages(), servePages()]);
  dns = await serveDns([
    { type: 'A', name: 'www.example.com', data: '127.0.0.8', ttl: 60 },
    { type: 'AAAA', name: 'www.example.com', data: '::1', ttl: 30 },
    { type: 'A', name: 'xn--bcher-kva.example.com', data: '127.0.0.9', ttl: 60 },
    { type: 'MX', name: 'example.com', data: { preference: 10, exchange: 'mail.example.com' } },
    { type: 'TXT', name: 'example.com', data: ['v=spf1 ', '-all'] },
    { type: 'CAA', name: 'example.com', data: { tag: 'issue', value: 'ca.example.net' } },
    {
      type: 'SOA',
      name: 'example.com',
      data: {
        mname: 'ns.example.com',
        rname: 'noc.example.com',
        serial: 7,
        refresh: 1,
        retry: 2,
        expire: 3,
        minimum: 4,
      },
    },
    {
      type: 'SRV',
      name: '_sip._tcp.example.com',
      data: { priority: 1, weight: 5, port: 5060, target: 'sip.example.com' },
    },
    { type: 'PTR', name: '3.2.1.10.in-addr.arpa', data: 'core-1.corp.internal' },
    {
      type: 'TXT',
      name: '9.6.0.193.origin.asn.example.net',
      data: '3333 | 193.0.0.0/16 | NL | ripencc | 1993-09-01',
    },
    {
      type: 'TXT',
      name: '9.6.0.193.origin.asn.example.net',
      data: '3333 3334 | 193.0.0.0/21 | NL | ripencc | 1993-09-01',
    },
    {
      type: 'TXT',
      name: 'as3333.asn.example.net',
      data: '3333 | NL | ripencc | 1994-05-19 | EXAMPLE-AS, NL',
    },
  ]);
  const at = (path: string) => [`${rdap.url}/${path}/`];
  Object.assign(rdap.pages, {
    '/dns.json': {
      body: {
        services: [
          [['com', 'uk'], at('any')],
          [['co.uk', 'goodexample.com'], at('uk')],
        ],
      },
    },
    '/ipv4.json': {
      body: {
        services: [
          [['193.0.0.0/8'], at('any')],
          [['193.0.0.0/16'], at('old')],
        ],
      },
    },
    '/ipv6.json': { body: { services: [[['2a00::/12'], at('any')]] } },
    '/asn.json': { body: { services: [[['1-1876', '3333'], at('any')]] } },
    '/old/ip/193.0.6.9': redirect('/new/ip/193.0.6.9'),
    '/new/ip/193.0.6.9': {
      body: {
        objectClassName: 'ip network',
        name: 'EXAMPLE-NET',
        startAddress: '193.0.0.0',
        endAddress: '193.0.7.255',
        country: null,
        status: 'bent',
        events: [{ eventAction: 'registration', eventDate: '2003-03-17T12:15:57Z' }, {}],
        entities: [
          {
            roles: ['registrant'],
            vcardArray: card(['fn', 'Example Networks']),
            entities: [
              { roles: ['abuse'], handle: 'AB-1', vcardArray: card(['email', 'abuse@example.net']) },
            ],
          },
        ],
      },
    },
    '/any/domain/example.com': {
      body: {
        objectClassName: 'domain',
        ldhName: 'EXAMPLE.COM',
        nameservers: [{ ldhName: 'NS.EXAMPLE.COM' }],
      },
    },
    '/any/autnum/3333': {
      body: { objectClassName: 'autnum', name: 'EXAMPLE-AS', startAutnum: 3333, endAutnum: 3333 },
    },
  });
  await set('DnsServers', [dns.address]);
});

afterAll(async () => {
  for (const server of [dns, rdap, bystander]) server.close();
  await api.close();
});

test('a MAC address is found in any spelling, in the smallest block that holds it', async () => {
  const oui = async (mac: string) =>
    (await api.admin.get(`/v1/lookups/oui?mac=${encodeURIComponent(mac)}`)).body;
  for (const mac of ['0000.0C12.3456', '0:0:c:12:34:56', '00-00-0C', '00000c', '0000.0c'])
    expect((await oui(mac)).vendor).toMatch(/^Cisco/);
  expect((await oui('70:b3:d5:00:1f:ff')).vendor).toMatch(/^SOREDI/);
  expect(await oui('da:a1:18:00:00:01')).toMatchObject({
    vendor: null,
    note: expect.stringContaining('Locally'),
  });
  expect((await oui('0000.5e00.0107')).note).toContain('VRRP');
  expect((await oui('192.168.1.1')).reason).toMatch(/^mac:/);
  expect((await oui('10.20.30.40')).reason).toMatch(/^mac:/);
});

test.each([
  ['WWW.Example.com.', undefined, ['127.0.0.8', '::1']],
  ['bücher.example.com', 'A', ['127.0.0.9']],
  ['example.com', 'MX', ['10 mail.example.com']],
  ['example.com', 'TXT', ['v=spf1 -all']],
  ['example.com', 'CAA', ['0 issue ca.example.net']],
  ['example.com', 'SOA', ['ns.example.com noc.example.com 7 1 2 3 4']],
  ['_sip._tcp.example.com', 'SRV', ['1 5 5060 sip.example.com']],
  ['10.1.2.3', undefined, ['core-1.corp.internal']],
])('DNS: %s %s', async (name, type, values) => {
  expect((await ask('dns', { name, type })).records.map(({ value }) => value)).toEqual(values);
});

test('a missing name, a missing record and a failing resolver are told apart', async () => {
  expect((await ask('dns', { name: 'nope.example.com' })).status).toBe('no-such-name');
  expect((await ask('dns', { name: 'example.com' })).status).toBe('no-records');
  expect((await ask('dns', { name: 'broken.example.com' })).reason).toContain('SERVFAIL');
  for (const name of ['a b.com', 'example.com/path', '10.1', 'a..com', `${'a'.repeat(64)}.com`])
    expect((await ask('dns', { name })).reason).toMatch(/^name:/);
  for (const server of ['ns.example.com', '127.0.0.1:0', '127.0.0.1:70000'])
    expect((await api.admin.put('/v1/settings/Lookups.DnsServers', { value: [server] })).status).toBe(400);
});

test('an internal name is kept from public resolvers', () => {
  const [outside, inside] = [
    ['193.0.6.9', '[2a00::1]:5353'],
    ['10.0.0.53:5353', 'fd00::53'],
  ];
  for (const name of [
    '3.2.1.10.in-addr.arpa',
    '168.192.in-addr.arpa',
    'd.f.ip6.arpa',
    'db-1',
    'db.corp.internal',
    'nas.home.arpa',
  ]) {
    expect(serversFor(name, [...outside, ...inside])).toEqual(inside);
    expect(() => serversFor(name, outside)).toThrow('not sent to a public resolver');
  }
  expect(serversFor('example.com', outside)).toEqual(outside);
});

test('a reverse name stands for the address that it was made from', () => {
  const holds = (text: string) => {
    const address = asAddress(text)!;
    const zone = address.kind() === 'ipv4' ? 'in-addr.arpa' : 'ip6.arpa';
    expect(addressBehind(`${reversed(address)}.${zone}`)?.toString()).toBe(address.toString());
  };
  fc.assert(fc.property(fc.oneof(fc.ipV4(), fc.ipV6()), holds), { seed: 8 });
});

test("a model needs approval for any name whose zone could be a stranger's", async () => {
  await set('TrustedDomains', ['Example.com']);
  const context = { db: api.db, actor: api.admin.actor } as any;
  const asks = async (name: string) =>
    (await checkContacts(context, await assessDns(context, { name }))).needsApproval ?? false;
  for (const name of ['www.example.com', '10.1.2.3', 'db.corp.internal'])
    expect([name, await asks(name)]).toEqual([name, false]);
  for (const name of [
    'badexample.com',
    'example.com.example.net',
    'a.github.io',
    '2a00::1',
    '9.6.0.193.in-addr.arpa',
  ])
    expect([name, await asks(name)]).toEqual([name, true]);
});

test('no outside service is asked until an admin names it', async () => {
  expect((await whois('example.com')).reason).toContain('Lookups.RdapBootstrap');
  expect((await ask('asn', { query: '193.0.6.9' })).reason).toContain('Lookups.AsnZone');
});

describe('with the services named', () => {
  beforeAll(() => set('RdapBootstrap', rdap.url));

  test('the closest registry is asked, its redirect followed, and a bent record still read', async () => {
    expect(await whois('193.0.6.9')).toEqual({
      query: '193.0.6.9',
      registry: `127.0.0.1:${rdap.port}`,
      found: true,
      name: 'EXAMPLE-NET',
      range: '193.0.0.0 - 193.0.7.255',
      events: { registration: '2003-03-17T12:15:57Z' },
      contacts: [
        { roles: ['registrant'], name: 'Example Networks' },
        { roles: ['abuse'], name: 'AB-1', email: 'abuse@example.net' },
      ],
    });
    expect((await ask('asn', { query: 'as3333' })).systems).toMatchObject([
      { asn: 3333, name: 'EXAMPLE-AS' },
    ]);
    expect((await whois('example.de')).reason).toContain('No registry offers RDAP');
  });

  test('only the registered domain and the network half of an address leave, and only once', async () => {
    rdap.asked.length = 0;
    expect(await whois('db-7.dc2.example.com')).toMatchObject({
      name: 'example.com',
      nameservers: ['ns.example.com'],
    });
    await whois('example.com');
    expect(await whois('a.example.co.uk')).toMatchObject({ found: false });
    await whois('2a00:1:2:3:4:5:6:7');
    expect(rdap.asked).toEqual([
      '/any/domain/example.com',
      '/uk/domain/example.co.uk',
      '/ipv6.json',
      '/any/ip/2a00:1:2:3::',
    ]);
  });

  test('an address has its origins, the most specific first', async () => {
    await set('AsnZone', 'asn.example.net');
    expect((await ask('asn', { query: '193.0.6.9' })).systems).toMatchObject([
      { asn: 3333, prefix: '193.0.0.0/21', name: 'EXAMPLE-AS, NL' },
      { asn: 3334, prefix: '193.0.0.0/21' },
      { asn: 3333, prefix: '193.0.0.0/16' },
    ]);
    expect((await ask('asn', { query: '193.0.99.9' })).systems).toEqual([]);
  });

  test('nothing private leaves', async () => {
    const before = [rdap.asked.length, dns.asked.length];
    for (const query of [
      '10.1.2.3',
      '100.64.0.1',
      '::ffff:192.168.0.1',
      '::ffff:a01:203',
      'fd00::1',
      'fe80::1%eth0',
      'AS65001',
      '4200000001',
    ]) {
      for (const kind of ['whois', 'asn'])
        expect((await ask(kind, { query })).reason).toContain('not sent outside');
    }
    for (const query of ['db.corp.internal', '3.2.1.10.in-addr.arpa'])
      expect((await whois(query)).reason).toContain('not sent outside');
    expect([rdap.asked.length, dns.asked.length]).toEqual(before);
  });

  test.each([
    ['plain', () => redirect(bystander.url), 'not a public HTTPS server'],
    ['private', () => redirect(`https://127.0.0.1:${bystander.port}/`), 'not a public HTTPS server'],
    ['named', () => redirect(`https://localhost:${bystander.port}/`), 'it has a private address'],
    ['loop', () => redirect('loop.com'), 'more than 5 times'],
    ['html', () => ({ body: '<html>' }), 'No usable answer'],
    ['huge', () => ({ body: `"${'x'.repeat(5_000_000)}"` }), 'No usable answer'],
    ['other', () => ({ body: { errorCode: 400 } }), 'other than an RDAP record'],
    ['down', () => ({ status: 503 }), 'HTTP 503'],
  ])('a bad answer is refused: %s', async (name, page, reason) => {
    rdap.pages[`/any/domain/${name}.com`] = page();
    expect((await whois(`${name}.com`)).reason).toContain(reason);
    expect(bystander.asked).toEqual([]);
  });

  test('a registry that has had too many queries is left alone', async () => {
    rdap.pages['/any/domain/busy.com'] = { status: 429, headers: { 'Retry-After': '120' } };
    for (const query of ['busy.com', 'next.com'])
      expect((await whois(query)).reason).toContain('too many queries');
    expect(rdap.asked.at(-1)).toBe('/any/domain/busy.com');
  });
});
