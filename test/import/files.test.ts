import fc from 'fast-check';
import { Refusal } from '../../core/common/errors';
import { parseYaml } from '../../core/common/yaml';
import { Remarks } from '../../features/import/inventory';
import { inventoryFormat, readInventory } from '../../features/import/read';

function read(text: string) {
  const remarks = new Remarks();
  const { format, entries } = readInventory(text, undefined, remarks);
  const nodes = Object.fromEntries(
    entries.map((entry) => [entry.name, { ...entry, via: entry.jumpHost?.name }]),
  );
  return { format, nodes, names: Object.keys(nodes), notes: remarks.notes().map((note) => note.text) };
}

describe('CSV', () => {
  const clean = 'Hostname,IP Address,OS,Site\nr1,127.0.0.1,IOS-XE,Oslo\nr2,127.0.0.2,Juniper,Oslo\n';

  test.each(
    Object.entries({
      'nothing odd': clean,
      semicolons: clean.replaceAll(',', ';'),
      tabs: clean.replaceAll(',', '\t'),
      'bars and padding': clean.replaceAll(',', ' | '),
      'a sep= line': `sep=:\n${clean.replaceAll(',', ':')}`,
      'title rows': `Devices,,,\nExported on Monday, by "ops",,\n\n${clean}`,
      'empty rows and CRLF': clean.replaceAll('\n', '\r\n,,,\r\n\r\n'),
      'other headings': clean.replace(/.*/, 'DEVICE NAME,Mgmt. IP,device_type,location'),
      quotes: clean.replace(/[^,\n]+/g, '"$&"'),
      'prefix lengths': clean.replace(/127[.\d]+/g, '$&/24'),
      'itself pasted twice': clean + clean,
    }),
  )('with %s', (_, text) => {
    const { format, nodes, names } = read(text);
    expect([format, names]).toEqual(['csv', ['r1', 'r2']]);
    expect(nodes).toMatchObject({
      r1: { address: '127.0.0.1', platform: 'ios', containers: ['Oslo'] },
      r2: { address: '127.0.0.2', platform: 'junos' },
    });
  });

  test('a host name is the name, the address or an alias, as the other columns leave it', () => {
    expect(read('host,port\na.invalid,2222').nodes['a.invalid']).toMatchObject({ port: 2222 });
    expect(read('name,hostname\na,a.invalid:22').nodes.a).toMatchObject({ address: 'a.invalid', port: 22 });
    expect(read('name,fqdn,ip\na,a.invalid,::1').nodes.a).toMatchObject({
      address: '::1',
      aliases: ['a.invalid'],
    });
    expect(read('Host Name\na.invalid').names).toEqual(['a.invalid']);
  });

  test.each([
    ['cisco_ios', 'ios'],
    ['cisco.ios.ios', 'ios'],
    ['cisco_xe', 'ios'],
    ['Cisco NX-OS', 'nxos'],
    ['arista.eos.eos', 'eos'],
    ['junipernetworks.junos.junos', 'junos'],
    ['huawei_vrpv8', 'vrp'],
    ['MikroTik', 'routeros'],
    ['extreme_exos', 'exos'],
    ['frr.frr.frr', 'frr'],
    ['Ubuntu 24.04', 'linux'],
    ['RHEL9', 'linux'],
    ['Cisco IOS XR', undefined],
    ['cisco.iosxr.iosxr', undefined],
    ['cisco_asa', undefined],
    ['FortiOS', undefined],
  ])('the platform %s is %s', (name, platform) => {
    expect(read(`name,os\na.invalid,${name}`).nodes['a.invalid'].platform).toBe(platform);
  });

  test('a vendor does not stand in for a system that is named and unknown', () => {
    const { nodes } = read('name,os,vendor\na.invalid,ScreenOS,Juniper\nb.invalid,,Juniper');
    expect(Object.values(nodes).map(({ platform }) => platform)).toEqual([undefined, 'junos']);
  });

  test('every bad row is named by its line, and no value is quoted', () => {
    const text = [
      'name,ip,port,notes',
      'a,127.0.0.1,,"two',
      'lines"',
      'b,hunter2!,,',
      'c,127.0.0.3,ssh,',
      'A,127.0.0.4,,',
      'Total,,,',
      'd,127.0.0.5,22,hunter,2',
    ].join('\n');
    expect(() => read(text)).toThrow(/line 4: address.*\nline 5: port.*\nline 6: .*line 2.*\nline 8: more/);
    expect(() => read(text)).not.toThrow(/hunter/);
  });
});

describe('Ansible', () => {
  const ini = `
    ; comment
    lone.invalid:2200
    [leaves]
    leaf[08:10:2]-[a:b].invalid
    spine ansible_host=127.0.0.9 ansible_port=830 ansible_password="a #b"  # comment
    [fabric:children]
    leaves
    [leaves:vars]
    ansible_network_os = 'arista.eos.eos'
    [fabric:vars]
    ansible_network_os=ios
    ansible_port=2222
    ansible_password={{ vault_password }}
    ansible_ssh_common_args='-o ProxyCommand="ssh -q -W %h:%p ops@gate.invalid"'
    [all:vars]
    ansible_user=ops
    ansible_port=1`;
  const yaml = `
    all:
      vars: {ansible_user: ops, ansible_port: 1}
      hosts:
        lone.invalid:2200:
      children:
        fabric:
          vars:
            <<: &defaults {ansible_network_os: ios, ansible_port: 7}
            ansible_port: 2222
            ansible_password: "{{ vault_password }}"
            ansible_ssh_common_args: -J ops@gate.invalid
          children:
            leaves:
    leaves:
      vars: {<<: *defaults, ansible_network_os: arista.eos.eos, ansible_port: 2222}
      hosts:
        leaf[08:10:2]-[a:b].invalid:
        spine: {ansible_host: 127.0.0.9, ansible_port: 830, ansible_password: "a #b"}`;

  test.each(Object.entries({ 'ansible-ini': ini, 'ansible-yaml': yaml }))('%s', (expected, text) => {
    const { format, nodes, names, notes } = read(text);
    const leaves = ['08-a', '08-b', '10-a', '10-b'].map((part) => `leaf${part}.invalid`);
    expect([format, names]).toEqual([expected, ['lone.invalid', ...leaves, 'spine', 'gate.invalid']]);
    expect(nodes).toMatchObject({
      'lone.invalid': { port: 2200, username: 'ops', tags: [] },
      [leaves[0]]: { port: 2222, platform: 'eos', password: undefined, tags: ['fabric', 'leaves'] },
      spine: { address: '127.0.0.9', port: 830, password: 'a #b', via: 'gate.invalid' },
    });
    expect(notes).toEqual(['ansible_password is templated, and is not stored']);
  });

  test('a comment ends any value but a password, and the case of a name does not matter', () => {
    const { nodes } = read('x\n[all:vars]\nAnsible_User=ops  # checked\nansible_password=a #b');
    expect(nodes.x).toMatchObject({ username: 'ops', password: 'a #b' });
  });

  test('among equal groups the later name wins, unless a priority says otherwise', () => {
    const text = '[b]\nx\n[a]\nx\n[b:vars]\nansible_port=2\n[a:vars]\nansible_port=1\n';
    expect(read(text).nodes.x.port).toBe(2);
    expect(read(`${text}ansible_group_priority=10`).nodes.x.port).toBe(1);
  });

  test('what is vaulted is named, and a host whose address is hidden is left out', () => {
    const { nodes, names, notes } = read(`
      all:
        hosts:
          a:
            ansible_password: 0123
            ansible_become_password: !vault |
              $ANSIBLE_VAULT;1.1;AES256
              6162
          b: {ansible_host: "{{ lookup('file', 'address') }}"}
          localhost: {ansible_connection: local}`);
    expect([names, nodes.a.password, nodes.a.enablePassword]).toEqual([['a'], '0123', undefined]);
    expect(notes).toEqual([
      'ansible_become_password is vaulted, and is not stored',
      'Left out: ansible_host is templated',
      'Left out: ansible_connection is local',
    ]);
  });

  test("NetBox's lists and Nautobot's locations are read, and unsafe text is no template", () => {
    const { nodes } = read(`
      all:
        hosts:
          a: {is_virtual: false, sites: [Oslo], platforms: [cisco-ios], ansible_password: !unsafe 'x{{y'}
          b: {is_virtual: false, location: {__ansible_unsafe: '{{Hall}}'}}
          c: {sites: [shop.example], location: /var/www}`);
    expect(nodes).toMatchObject({
      a: { containers: ['Oslo'], platform: 'ios', password: 'x{{y' },
      b: { containers: ['{{Hall}}'] },
      c: { containers: [] },
    });
  });

  test('the output of ansible-inventory, and a bare list of hosts, are inventories', () => {
    const listed = {
      _meta: { hostvars: { a: { ansible_port: 23 } } },
      all: { children: ['web'] },
      web: { hosts: ['a', 'b'] },
    };
    expect(read(JSON.stringify(listed)).nodes).toMatchObject({
      a: { port: 23, tags: ['web'] },
      b: { tags: ['web'] },
    });
    expect(read('a.invalid\n127.0.0.2\n::1\n').names).toEqual(['a.invalid', '127.0.0.2', '::1']);
  });
});

describe('OpenSSH config', () => {
  test('the first value wins, and wildcards give defaults', () => {
    const { format, nodes, names, notes } = read(`
      Include conf.d/*
      Host old-*  !old-new
        KexAlgorithms +diffie-hellman-group1-sha1
        Port=2200
      Host old-1 old-new
        HostName %h.lab.invalid
        Port 23
      Host web www
        HOSTNAME = "127.0.0.8" # comment
      Host code
        User git
      Match exec "true"
        Port 9
      Host *
        Ciphers -3des-cbc
        User ops`);
    expect([format, names]).toEqual(['ssh-config', ['old-1', 'old-new', 'web']]);
    expect(nodes).toMatchObject({
      'old-1': { address: 'old-1.lab.invalid', port: 2200, legacyAlgorithms: true, username: 'ops' },
      'old-new': { port: 23, legacyAlgorithms: undefined },
      web: { address: '127.0.0.8', aliases: ['www'], port: undefined },
    });
    expect(notes.join()).toMatch(/Include.*Git.*Match/);
  });

  test('jumps become links between nodes', () => {
    const { nodes, notes } = read(`
      Host gate
        HostName 127.0.0.1
      Host far
        ProxyJump gate,ops@inner.invalid:2222
      Host direct
        ProxyJump none
      Host tunnel
        ProxyCommand cloudflared access ssh --hostname %h
      Host near
      Host *
        ProxyJump gate`);
    expect(Object.fromEntries(Object.values(nodes).map(({ name, via }) => [name, via]))).toEqual({
      gate: undefined,
      far: 'inner.invalid:2222',
      'inner.invalid:2222': 'gate',
      direct: undefined,
      near: 'gate',
    });
    expect(nodes['inner.invalid:2222']).toMatchObject({ address: 'inner.invalid', port: 2222 });
    expect(notes).toEqual([expect.stringContaining('ProxyCommand on line 9')]);
  });
});

test.each([
  ['name,ip\na,"127.0.0.1\nb,hunter2', /line 2: a quotation mark/],
  ['name,ip,ip\na,127.0.0.1,127.0.0.2', /line 1: two columns/],
  ['r1,127.0.0.1,ios', /needs a header row/],
  ['server,127.0.0.1,hunter2\nweb,127.0.0.2,hunter2', /needs a header row/],
  [' \n', /is empty/],
  ['name,ip\n', /holds no nodes/],
  ['n\0a\0m\0e\0', /not UTF-8/],
  ['[a]\nx ansible_password=hunter2 two', /line 2: expected a host/],
  ['[a]\nx[0:99999999999]', /line 2: .*50,000 nodes/],
  ['[a]\nx[9:1]', /line 2: a range/],
  ['[a]\nx\n[a:children]\nb\n[b:children]\na', /holds itself/],
  ['all:\n  hosts:\n    a: {ansible_password: *hunter2}', /line 3: an alias/],
  ['all:\n  hosts:\n    a: b: hunter2', /line 3: not valid YAML/],
  ['all:\n  hosts:\n    a:\n    ansible_host: 127.0.0.1', /line 4: .*indentation/],
  ['all: &a\n  children:\n    b: *a', /nested over/],
  ['all:\n  hosts:\n---\nall:', /line 3: .*more than one document/],
  ['plugin: netbox', /a plugin is not run/],
  ['Host a\n ProxyJump b\nHost b\n ProxyJump a', /form a loop/],
])('%j is refused', (text, reason) => {
  expect(() => read(text)).toThrow(reason);
  expect(() => read(text)).not.toThrow(/hunter2/);
});

test.each(['"hosts":', '[', '{a: ', '- ', '? '])('YAML that nests %j without end is refused', (piece) => {
  expect(() => read(`all:\n  hosts:\n    ${piece.repeat(2000)}`)).toThrow('line 3: not valid YAML');
  expect(() => read(`{"all": {${piece.repeat(20_000)}`)).toThrow('line 1: not valid YAML');
});

test.each([']', '"\n'])('YAML with %j on every line stops at its first error', (piece) => {
  const { document, fault } = parseYaml(`a: "b"${piece.repeat(1000)}`);
  expect([fault?.line, document.errors.length]).toEqual([1, 1]);
});

test('any text is read or refused, never a crash', () => {
  const pieces = [
    ...'\n\n  ,;"\'[]:=#*&!-{}',
    'name,ip\n',
    'Host ',
    'ProxyJump ',
    'hosts:',
    '<<',
    'a',
    '1:2',
    '[a:vars]',
  ];
  const texts = fc
    .array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(fc.constantFrom(undefined, ...inventoryFormat.options), texts, (format, text) => {
      try {
        expect(readInventory(text, format, new Remarks()).entries).not.toEqual([]);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});
