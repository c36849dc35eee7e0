import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { freePort } from '../../embedded/ports';
import { createLinuxHost } from '../../lab/linux';
import { createNetworkDevice } from '../../lab/network';
import { generateKey, startLabSsh } from '../../lab/ssh';
import { serveDns, servePages } from '../knowledge/servers';
import { DESK_TOKEN, overStdio, serveDesk } from '../mcp/support';
import { startReceiver } from '../messages/receiver';
import { NETXMS_LOGIN, startNetbox, startNetxms, V1_TOKEN } from '../sources/servers';
import { ADMIN_PASSWORD, clientFor } from '../support/api';
import { eventually } from '../support/eventually';
import { CLI, LAB_PASSWORD, type Nocturne, replies, ssh } from '../support/nocturne';
import { PAGES } from './manual';

type Mapping = [RegExp, string | number | (() => Promise<string | number>)];

const restartNginx = replies({ calls: [ssh('web-1', 'sudo systemctl restart nginx')] });

const yamlIn = (page: string) =>
  PAGES.find(({ file }) => file === page)!
    .all('code')
    .find(({ lang }) => lang === 'yaml')!.text;

/** The files that the examples read, in a folder that is both their home and where they run. */
function furnish(home: string, key: string) {
  const files = {
    '.ssh/id_ed25519': key,
    '.ssh/config': 'Host gate\n  HostName 127.0.1.1\n',
    'devices.csv': 'Name,Address\nsw-1,127.0.1.2\n',
    'inventory.yml': 'all:\n  hosts:\n    sw-2:\n      ansible_host: 127.0.1.3\n',
    'runbooks/bgp.md': '# BGP flapping\n\nLook at the carrier first.\n',
    'app.log': 'The shop has started\n',
    // The lab's switches have no route table.
    'ntp.yaml': yamlIn('docs/guides/plan-a-change.md').replace(/.*show ip route.*\n/, ''),
    'restart-nginx.yaml': yamlIn('docs/tutorial.md'),
    'bin/journalctl': '#!/bin/sh\necho "nginx has started"\n',
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text, { mode: 0o700 });
  }
  symlinkSync(CLI, join(home, 'bin/nocturne'));
}

/** Stand-ins on loopback for the outside systems that the examples name. */
async function startOutside(nocturne: Nocturne) {
  const [netbox, netxms, desk, chatRoom, rdap, dns] = await Promise.all([
    startNetbox([{ id: 1, name: 'leaf-1', address: '127.0.1.4' }]),
    startNetxms('nx'),
    serveDesk(),
    startReceiver(),
    servePages(),
    serveDns([
      { type: 'MX', name: 'example.com', data: { preference: 10, exchange: 'mail.example.com' } },
      {
        type: 'TXT',
        name: 'as3333.asn.cymru.com',
        data: '3333 | NL | ripencc | 1994-05-19 | EXAMPLE-AS, NL',
      },
    ]),
  ]);
  rdap.pages['/dns.json'] = { body: { services: [[['com'], [`${rdap.url}/`]]] } };
  rdap.pages['/domain/example.com'] = { body: { objectClassName: 'domain', ldhName: 'example.com' } };
  await nocturne.ok(nocturne.admin.put('/v1/settings/Lookups.DnsServers', { value: [dns.address] }));
  const { token } = (await clientFor(netxms.url).post('/v1/login', NETXMS_LOGIN)).body;

  const mappings: Mapping[] = [
    [/https:\/\/netbox\.example/, netbox.url],
    [/https:\/\/netxms\.example/, netxms.url],
    [/https:\/\/desk\.example\.net\/mcp/, desk.url],
    [/https:\/\/(data\.iana\.org\/rdap|helpdesk\.example)/, rdap.url],
    [/mail\.example\.org/, `127.0.0.1 --port ${await freePort()}`],
    [/\/opt\/ipam\/mcp/, [overStdio().command, ...overStdio().args].join(' ')],
  ];
  const answers: [RegExp, string][] = [
    [/--kind netbox/, V1_TOKEN],
    [/--kind netxms/, token],
    [/--header Authorization/, `Bearer ${DESK_TOKEN}`],
    [/--kind slack/, chatRoom.url],
  ];
  return { mappings, answers, close: () => [rdap.close(), dns.close()] };
}

/** The examples' ids are made up. Each is replaced by that of a real row in the state that the example needs. */
function realIds(nocturne: Nocturne, web: Awaited<ReturnType<typeof startLabSsh>>): Mapping[] {
  const { admin, ok } = nocturne;
  const made = async (path: string, body: object) => (await ok(admin.post(path, body))).id;
  const newest = (path: string) => eventually(async () => (await ok(admin.get(path))).items[0]?.id);
  const askToRestart = async () =>
    (await nocturne.task(restartNginx, { prompt: 'nginx is down' })).approval();
  async function loseAResult() {
    web.inject({ kind: 'drop-after', match: 'restart' });
    await nocturne.approve(await askToRestart());
    return newest('/v1/ledger?state=unknown');
  }
  async function letNocReadRiga() {
    const [riga, noc] = [await newest('/v1/objects?text=Riga'), await newest('/v1/groups')];
    await ok(admin.put(`/v1/objects/${riga}/grants/${noc}`, { rights: ['read'] }));
    return 'Riga';
  }
  return [
    [/(?<=approval (show|approve|reject) )\d+/, async () => (await askToRestart()).id],
    [/(?<=paging set )Riga/, letNocReadRiga],
    [/(?<=audit settle )\d+/, loseAResult],
    [/(?<=token revoke )\d+/, () => made('/v1/tokens', { name: 'spare' })],
    [/(?<=--documents |document attach )\d+/, () => newest('/v1/documents')],
    [/(?<=attach \d+ operator )\d+/, () => made('/v1/operators', { name: 'day watch' })],
    [/(?<="jumpHostId": )\d+/, () => newest('/v1/objects?text=web-1')],
    [/(?<=run replay )\d+/, () => newest('/v1/runs?kind=task&state=completed')],
    [/(?<=run compare )\d+/, () => newest('/v1/runs')],
  ];
}

/** Sets up all that the manual's examples take for granted. */
export async function setStage(nocturne: Nocturne, home: string) {
  const { admin, ok } = nocturne;
  nocturne.script(
    (request) =>
      /(service|nginx).* is down/.test(request.messages[0]!.text) ? restartNginx(request) : { text: 'Done.' },
    '',
  );
  // Imported nodes have loopback addresses, but nothing of ours listens there.
  await ok(admin.put('/v1/settings/Polling.Interval', { value: 0 }));
  await ok(admin.post('/v1/credentials', { name: 'netops', username: 'ops', password: LAB_PASSWORD }));
  const add = (object: object) => ok(admin.post('/v1/objects', object));
  for (const name of ['Campus', 'Network', 'Riga']) await add({ class: 'container', name });
  const core = await add({ class: 'container', name: 'Core' });
  for (const hostname of ['lab-sw1', 'core-sw1', 'core-sw2']) {
    const fields = { platform: 'ios', parentId: core.id };
    await nocturne.addDevice(hostname, createNetworkDevice('ios', { hostname }), fields);
  }
  for (const name of ['core-1', 'core-sw', 'db-1']) await add({ class: 'node', name, address: '127.0.1.5' });
  const key = generateKey();
  const web = await startLabSsh(createLinuxHost('web'), {
    username: 'ops',
    password: LAB_PASSWORD,
    authorizedKey: key,
  });
  furnish(home, key);
  const outside = await startOutside(nocturne);
  const silentAgent = createSocket('udp4');
  await once(silentAgent.bind(0, '127.0.1.5'), 'listening');

  const mappings: Mapping[] = [
    [/http:\/\/127\.0\.0\.1:8787|https:\/\/nocturne\.example\.\w+/, nocturne.url],
    [/(?<=--address )192\.0\.2\.\d+/, `127.0.0.1 --port ${web.port}`],
    [/192\.0\.2\.|0\.0\.0\.(?=0)/, '127.0.2.'],
    [/(?<=Port )5514/, freePort],
    [/…/g, 'a-made-up-secret'],
    [/(?<=\/snmp \{)/, `"port": ${silentAgent.address().port}, `],
    [/\/var\/backups\/nocturne/, home],
    [/node check$/, 'node check web-1'],
    // The lab's Linux host cannot answer a snapshot's script, but its switches can.
    [/(?<=snapshot )web-1/, 'lab-sw1'],
    ...outside.mappings,
    ...realIds(nocturne, web),
  ];
  const answers: [RegExp, string][] = [[/ login /, ADMIN_PASSWORD], ...outside.answers];
  return {
    async onLoopback(line: string) {
      let mapped = line;
      for (const [pattern, value] of mappings) {
        if (mapped.search(pattern) >= 0)
          mapped = mapped.replace(pattern, String(typeof value === 'function' ? await value() : value));
      }
      return mapped;
    },
    /** What the user types when the command asks for a secret. */
    answerTo: (line: string) => answers.find(([pattern]) => pattern.test(line))?.[1] ?? LAB_PASSWORD,
    close: () => Promise.all([web.close(), outside.close(), silentAgent.close()]),
  };
}
