import { classify } from '../../core/devices/policy';
import { raiseAlarms } from '../../core/estate/alarms';
import { checkContacts } from '../../engine/gate/outside-hosts';
import { createRun } from '../../engine/loop/runs';
import { type Estate, startEstate } from '../estate/support';

// Commands are only classified here. Nothing is contacted or looked up.
let estate: Estate;
beforeAll(async () => {
  estate = await startEstate();
  const node = await estate.node('shop.example.com', { address: '198.51.100.7' });
  const { id } = (
    await estate.admin.post('/v1/objects', { class: 'interface', name: 'eth1', parentId: node })
  ).body;
  await estate.db.run`
    insert into interface_details (object_id, key, state, addresses) values (${id}, 'eth1', 'up', '{198.51.100.9/24}')`;
  const alarm = { key: 'k', source: 'test', objectId: node, severity: 'major' } as const;
  await raiseAlarms(estate.db, [{ ...alarm, message: 'Cannot resolve pay.example.org.' }]);
});
afterAll(() => estate.close());

async function assess(command: string, runId?: number) {
  const { contacts } = classify('linux', command);
  return checkContacts({ db: estate.db, actor: estate.admin.actor }, { effect: 'read', contacts }, runId);
}
const asks = async (command: string, runId?: number) => (await assess(command, runId)).needsApproval ?? false;

test.each([
  'curl http://localhost:8080/health http://10.1.2.3/ "http://[fd00::1]/" http://web/ http://db.corp.internal/',
  'curl https://shop.example.com/ http://198.51.100.7/ http://198.51.100.9/',
  'ping -c1 203.0.113.7; traceroute 2001:db8::1; nc -z 203.0.113.7 443; dig -x 203.0.113.7',
  'dig pay.example.org; dig NS example.org; ping PAY.example.org',
  'dig @203.0.113.7 pay.example.org; dig @10.0.0.53 a.internal; dig @198.51.100.7 a.internal',
  'echo | openssl s_client -connect pay.example.org:443 -servername pay.example.org',
])('%s runs at once', async (command) => expect(await asks(command)).toBe(false));

test.each([
  'curl https://example.net/text',
  'curl http://203.0.113.7/text',
  'curl http://198.51.100.10/text',
  'curl http://012.0.0.1.example.net/',
  'curl -g "http://[64:ff9b::cb00:7107]/text"',
  'curl https://pay.example.org/text',
  'curl -x 203.0.113.7 http://localhost/text',
  'curl "$(cat url)"',
  'dig text.example.net',
  'dig text.pay.example.org',
  'dig ay.example.org',
  'ping text.shop.example.com',
  'dig @203.0.113.7 text.internal',
  'redis-cli -h 203.0.113.7 get text',
])('%s needs approval', async (command) => expect(await asks(command)).toBe(true));

test('the approver is told the host, and how an admin can allow it', async () => {
  expect((await assess('curl https://example.net/a')).reason).toMatch(
    /contacts example\.net,.*SSH\.AllowedHosts/,
  );
});

test('an admin allows hosts, domains and networks, or only lookups in a domain', async () => {
  const set = (name: string, value: string[]) => estate.admin.put(`/v1/settings/${name}`, { value });
  expect((await set('SSH.AllowedHosts', ['https://example.net/'])).status).toBe(400);
  await set('SSH.AllowedHosts', ['Status.example.net', '*.cdn.example.net', '203.0.113.0/28', '2001:db8::1']);
  await set('Lookups.TrustedDomains', ['corp.example.net']);
  const free =
    'curl -g status.example.net a.cdn.example.net 203.0.113.7 "http://[2001:db8::1]/"; dig a.corp.example.net';
  expect(await asks(free)).toBe(false);
  for (const command of [
    'curl a.status.example.net',
    'curl acdn.example.net',
    'curl 203.0.113.16',
    'curl a.corp.example.net',
    'dig @192.0.2.1 text.corp.example.net',
  ])
    expect([command, await asks(command)]).toEqual([command, true]);
});

test("a name in a person's request may be looked up, and one that a model wrote may not", async () => {
  const { db, admin } = estate;
  const owner = { userId: admin.actor.id, narrowedTo: null, model: { slot: 'default' } } as any;
  const run = (fields: object) => createRun(db, { ...owner, iteration: 1, prompt: '', ...fields });

  const chat = { kind: 'chat', subjectId: 1 };
  await run({ ...chat, prompt: 'Why is https://www.example.info/ slow?' });
  const turn = await run({ ...chat, iteration: 2, prompt: 'Go on' });
  const delegated = await run({ ...chat, iteration: 2, ancestors: [turn], prompt: 'Try text.example.info' });
  expect(await asks('dig www.example.info', delegated)).toBe(false);
  expect(await asks('dig text.example.info', delegated)).toBe(true);
  expect(await asks('dig www.example.info', await run({ ...chat, subjectId: 2 }))).toBe(true);

  const task = (await admin.post('/v1/tasks', { prompt: 'Check mail.example.info' })).body;
  const taskRun = await run({ kind: 'task', subjectId: task.id, prompt: 'Your memento: text.example.info' });
  expect(await asks('dig mail.example.info', taskRun)).toBe(false);
  expect(await asks('dig text.example.info', taskRun)).toBe(true);
  await db.run`update tasks set registered_by_run_id = ${turn} where id = ${task.id}`;
  expect(await asks('dig mail.example.info', taskRun)).toBe(true);
});
