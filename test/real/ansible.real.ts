import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { stringify } from 'yaml';
import { Remarks } from '../../features/import/inventory';
import { readInventory } from '../../features/import/read';
import { fromPyPI, INSTALL_MS, run } from './install';

const folder = mkdtempSync(join(tmpdir(), 'nocturne-ansible-'));
let bin: string;

beforeAll(async () => {
  bin = await fromPyPI('ansible', ['ansible-core==2.19.3']);
}, INSTALL_MS);
afterAll(() => rmSync(folder, { recursive: true }));

/** What `ansible-inventory --list` prints. It reads only the file, and connects to nothing. */
async function listedByAnsible(name: string, text: string) {
  const file = join(folder, name);
  writeFileSync(file, text);
  const env = [`ANSIBLE_HOME=${folder}`, 'LC_ALL=C.UTF-8', 'ANSIBLE_INVENTORY_UNPARSED_FAILED=true'];
  return (await run('env', [...env, join(bin, 'ansible-inventory'), '-i', file, '--list'])).stdout;
}

/** The hosts as Ansible sees them, worked out with none of Nocturne's code. */
function hostsIn(listing: string) {
  const { _meta, ...groups } = JSON.parse(listing) as Record<string, any>;
  const members = (group: string): string[] => [
    ...(groups[group]?.hosts ?? []),
    ...(groups[group]?.children ?? []).flatMap(members),
  ];
  const named = Object.keys(groups).filter((group) => group !== 'all' && group !== 'ungrouped');
  const hosts = [...new Set(members('all'))].map((name) => {
    const variable = (key: string) => {
      const value = _meta.hostvars[name]?.[key];
      return (value?.__ansible_unsafe ?? value)?.toString();
    };
    const host = {
      address: variable('ansible_host'),
      port: variable('ansible_port'),
      username: variable('ansible_user'),
      password: variable('ansible_password'),
      tags: named.filter((group) => members(group).includes(name)).sort(),
    };
    return [name, host];
  });
  return Object.fromEntries(hosts);
}

function imported(text: string) {
  const { entries } = readInventory(text, undefined, new Remarks());
  return Object.fromEntries(
    entries.map(({ name, address, port, username, password, tags }) => [
      name,
      { address, port: port?.toString(), username, password, tags: tags?.toSorted() },
    ]),
  );
}

async function expectAgreement(name: string, text: string) {
  const listing = await listedByAnsible(name, text);
  const expected = hostsIn(listing);
  expect(Object.keys(expected)).not.toHaveLength(0);
  expect(imported(text)).toEqual(expected);
  expect(imported(listing)).toEqual(expected);
}

const FILES = {
  'ranges.ini': `
lone.invalid:2201
[access]
sw[01:03].invalid
sw-[a:c][8:10].invalid
odd[1:9:4].invalid:2222
zero[:2].invalid
[2001:db8::1]:2200
2001:db8::2
`,
  'precedence.ini': `
[all:vars]
ansible_user=everyone
ansible_port=1
[campus:children]
east
west
[campus:vars]
ansible_user=campus
[east]
a.invalid
b.invalid ansible_port=4
[west]
b.invalid
c.invalid ansible_user=own
[east:vars]
ansible_user=east
ansible_group_priority=5
[west:vars]
ansible_user=west
ansible_port=3
`,
  'twice.ini': `
a.invalid:2001
alone.invalid
[one]
a.invalid:2002 ansible_user=first
b.invalid ansible_port=2003
[two]
a.invalid ansible_user=second
b.invalid:2004
[ungrouped:vars]
ansible_password=only-for-the-ungrouped
`,
  'quoting.ini': String.raw`
[hosts] # a comment
a ansible_host=127.0.0.1 ansible_password='two words' # a comment
b ansible_host="127.0.0.2" ansible_password="say \"hi\""
c ansible_host=127.0.0.3 ansible_password=a=b\ c
d ansible_host=127.0.0.4 ansible_password="'0123'"
e ansible_host=127.0.0.5 ansible_password=0123
f ansible_host=127.0.0.6 ansible_password='with#hash'
; another comment
[bare]
g.invalid
[bare:vars]
ansible_password = open#sesame; yes
[quoted]
h.invalid
[quoted:vars]
ansible_user = "ops" # a comment
ansible_password='it\'s'
`,
  'nested.yml': `
all:
  vars: {ansible_user: everyone}
  hosts:
    lone.invalid:
  children:
    campus:
      vars: &campus
        ansible_user: campus
        ansible_port: 2200
      children:
        east:
          hosts:
            sw[1:3].invalid:
            sw2.invalid: {ansible_host: 127.0.0.2, ansible_password: !unsafe 'a{{b'}
            gate.invalid:2201:
        empty:
ungrouped:
  vars: {ansible_password: only-for-the-ungrouped}
branch:
  vars:
    <<: *campus
    ansible_user: branch
  hosts:
    sw1.invalid:
    r1.invalid:
      ansible_password: "0123"
`,
};

test.each(Object.entries(FILES))('%s is read as Ansible reads it', expectAgreement);

/** Groups whose children come later in the list, so that none holds itself. */
const groupsArbitrary = fc.array(
  fc.record({
    hosts: fc.uniqueArray(fc.nat(25), { maxLength: 4 }),
    later: fc.uniqueArray(fc.integer({ min: 1, max: 6 }), { maxLength: 2 }),
    variables: fc.record(
      {
        ansible_user: fc.stringMatching(/^u[a-z]{4}$/),
        ansible_port: fc.integer({ min: 1, max: 65_535 }),
        ansible_group_priority: fc.nat(3),
      },
      { requiredKeys: [] },
    ),
  }),
  { minLength: 20, maxLength: 20 },
);

test.each(fc.sample(groupsArbitrary, { seed: 15, numRuns: 4 }).map((groups, index) => ({ groups, index })))(
  'variables override each other as in Ansible, in random groups ($index)',
  async ({ groups }) => {
    // Not in the order of their depth, since Ansible breaks ties by name.
    const nameOf = (index: number) => `g${(index * 7) % groups.length}`;
    const described = groups.map(({ hosts, later, variables }, index) => ({
      name: nameOf(index),
      hosts: hosts.map((host) => `h${host}.invalid`),
      children: later.filter((step) => index + step < groups.length).map((step) => nameOf(index + step)),
      variables,
    }));
    const ini = described.flatMap(({ name, hosts, children, variables }) => [
      ...[`[${name}]`, ...hosts, `[${name}:children]`, ...children, `[${name}:vars]`],
      ...Object.entries(variables).map((pair) => pair.join('=')),
    ]);
    const keys = (names: string[]) => Object.fromEntries(names.map((name) => [name, null]));
    const yaml = described.map(({ name, hosts, children, variables }) => [
      name,
      { hosts: keys(hosts), children: keys(children), vars: { ...variables } },
    ]);
    await expectAgreement('random.ini', ini.join('\n'));
    await expectAgreement('random.yml', stringify(Object.fromEntries(yaml)));
  },
);
