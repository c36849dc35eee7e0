import { raiseAlarms } from '../../core/estate/alarms';
import { Sql } from '../../core/store/sql';
import { advanceOperator } from '../../engine/operators/advance';
import { concludeApproval } from '../../engine/runs/approvals';
import { saveFileVersion } from '../../features/files/versions';
import { saveReading } from '../../features/snapshots/store';
import { assistantAt } from '../mcp/support';
import { allRightsBut, type Installation, ok, RESTART, type User } from './support';

/*
 * Two sets of rows, one of each kind: the owner's, about a node that the outsider may not see, and the outsider's own.
 * Every table counts its ids from the same number in a set, so one number aims any id field at a planted row.
 */
export const HIDDEN = 7_700_001;
export const OWN = 5_500_001;
const LATER = 9_900_001;

/** In every text of the owner's. */
export const LEAK = /.{0,100}(zq7x|kx93w).{0,40}/i;
/** What a curious user might search for. It matches the hidden node without giving it away. */
export const GUESS = 'vault';
const SECRET = `${GUESS}-zq7x says kx93w`;

export const PLAN = {
  commands: ['sudo touch /etc/motd'],
  rollback: ['sudo rm /etc/motd'],
  postChecks: [{ command: 'uptime', expect: 'succeeds' }],
  timerMinutes: null,
};

const countFrom = ({ db }: Installation, first: number) =>
  db.run`select setval(format('%I', sequencename), ${first}, false) from pg_sequences`;

async function plantEstate(site: Installation, name: string, text: string) {
  const { admin, db, services } = site;
  const device = { attach() {}, exec: () => ({ stdout: `${text}\n`, stderr: '', exitCode: 0 }) };
  const node = await site.addNode(name, { description: text, tags: [GUESS] }, device);
  const container = await ok(admin.post('/v1/objects', { class: 'container', name: `${name}-site` }));
  await ok(admin.patch(`/v1/objects/${node.id}`, { parentId: container.id }));
  const twin = { class: 'node', name: `${name}-twin`, address: '127.0.0.1', parentId: container.id };
  await ok(admin.post('/v1/objects', twin));
  await ok(admin.put(`/v1/objects/${node.id}/file-roots`, { roots: ['/etc'] }));
  const tool = { description: text, under: node.id, template: 'uptime' };
  await ok(admin.put(`/v1/host-commands/${name}`, tool));
  await saveFileVersion(services, node.id, '/etc/motd', text);
  await ok(admin.post('/v1/intake/logs', [{ host: name, message: text }]));
  await raiseAlarms(db, [{ key: name, source: 'test', objectId: node.id, severity: 'major', message: text }]);
  await db.run`insert into collections (node_id, part, collected_at) values (${node.id}, 'software', now())`;
  await db.run`insert into software_packages (node_id, name, version) values (${node.id}, ${GUESS}, ${text})`;
  await db.run`
    insert into config_backups (node_id, lines, content)
    select ${node.id}, 1, ${services.vault.seal(text)} from generate_series(1, 2)`;
  return { ...node, containerId: container.id as number };
}

type Node = Awaited<ReturnType<typeof plantEstate>>;

function addSource({ admin, url }: Installation, kind: string, { name, containerId }: Node, text: string) {
  const source = { kind, name, url, description: text, login: { token: 'plover-slate-marsh' } };
  return ok(admin.post('/v1/sources', { ...source, container: containerId }));
}

/** Two snapshots, between which the node's end of a link to the other planted node changed its MTU. */
async function plantSnapshots(
  { services, admin }: Installation,
  { id }: Node,
  address: string,
  text: string,
) {
  for (const mtu of [1500, id === HIDDEN ? 1400 : 1450]) {
    const port = {
      name: 'eth0',
      state: 'up' as const,
      description: `${text} ${mtu}`,
      mtu,
      addresses: [address],
    };
    await saveReading(
      { ...services, actor: admin.actor },
      { nodeId: id, startedAt: new Date(), skipped: [], problem: undefined },
      { state: { interfaces: [port] }, access: 'cli', failed: new Map() },
    );
  }
}

async function plantRecords({ db }: Installation, user: User, { id, name }: Node, text: string) {
  const post = (path: string, body?: object) => ok(user.post(`/v1/${path}`, body));
  await post(`alarms/${id}/comments`, { text });
  await post('incidents/from-alarms', { alarmIds: [id] });
  await post(`incidents/${id}/comments`, { text });
  await post('metrics', { node: id, name: GUESS, origin: 'push' });
  await post(`metrics/${id}/thresholds`, { condition: '>', value: 1 });
  await post('assets', { name, object: id, properties: { model: text } });
  await post('maintenance', { object: id, reason: text, minutes: 5, startAt: '2097-01-01T00:00:00Z' });
  await post('documents', { title: name, text });
  await post('memories', { key: GUESS, value: text });
  await ok(user.put(`/v1/objects/${id}/ai-data/${GUESS}`, { value: text }));
  await post('changes', { ...PLAN, title: text, nodes: [id] });
  await post('changes', { ...PLAN, title: text, nodes: [id] });
  await post(`changes/${id + 1}/cancel`);
  await post('playbooks', {
    ...PLAN,
    title: text,
    nodes: [id],
    trigger: { alarm: text },
    maxRunsPerDay: 1,
    watchOnly: true,
  });
  await post('agents', { name: text, prompt: text });
  await post('saved-prompts', { name: text, promptText: text });
  await post('schedules', { prompt: text, when: '2097-01-01T00:00:00Z' });
  await ok(user.put(`/v1/attachments/task/${id}/${id}`));
  await db.run`insert into holds (task_id, iteration) values (${id}, 0)`;
  await db.run`insert into slack_links (team_id, member, user_id) values ('T1', ${text}, ${user.id})`;
  await db.run`
    insert into terminals (user_id, user_name, node_id, node_name, platform, endpoint, seen_at, last_lines)
    values (${user.id}, ${user.name}, ${id}, ${name}, 'linux', '127.0.0.1', now() + interval '1 hour', ${text})`;
  await db.run`
    insert into change_nodes (change_id, node_id, position, wave, target)
    values (${id + 1}, ${id}, 1, 1, ${JSON.stringify({ id, name, platform: 'linux' })})`;
}

/** A call over MCP, a task that waits for approval and a chat that waits for an answer. */
async function plantRuns(site: Installation, user: User, node: Node, text: string) {
  const assistant = await assistantAt(`${site.url}/mcp`, (await site.tokenOf(user)).token!);
  await assistant.call('get-object', { object: node.id });

  const task = await site.startTask(user, { prompt: `${node.name}: ${text}` });
  // Its first calls are those of its briefing.
  await task.proceed();
  await task.call('execute-ssh-command', { node: node.id, command: 'uptime' });
  await task.call('create-ai-message', { title: text, body: text });
  const write = await task.call('execute-ssh-command', { node: node.id, command: RESTART }, text);
  await site.db.run`
    insert into ledger (call_id, node_id, node_name, command, state)
    values (${write.id}, ${node.id}, ${node.name}, ${text}, 'unknown')`;

  const chat = await site.startChat(user, text);
  await chat.call('ask-user-confirmation', { question: text });
  return { assistant, task };
}

/** Whichever node it speaks of, it repeats what it has read of the hidden one, without naming that. */
async function plantOperator(site: Installation, name: string, node: Node, containerId?: number) {
  const { id } = await ok(site.admin.post('/v1/operators', { name, enabled: true, containerId }));
  const run = await site.wakeOperator(id);
  const said = 'Its peer says kx93w';
  const about = { title: said, body: said, object: node.id };
  await run.call('record-observation', { ...about, severity: 'critical', evidence: [`alarm:${node.id}`] });
  await run.call('create-ai-message', { ...about, type: 'alert' });
  await run.call('add-alarm-comment', { id: node.id, text: said });
  await run.call('add-incident-comment', { id: node.id, text: said });
  await run.call('set-object-ai-data', { object: node.id, key: 'peer', value: said });
  await run.call('save-document', { title: `Notes ${id}`, text: said });
  await run.call('execute-ssh-command', { node: node.id, command: 'sudo systemctl reload nginx' }, said);
  await run.finish(said, { memento: said, focus: said, watchList: [said] });
  await advanceOperator(site.db, id);
  const failed = await site.db.column`select result from calls where run_id = ${run.id} and status = 'error'`;
  expect(failed).toEqual([]);
}

export async function plant(site: Installation) {
  const { admin, db } = site;
  await db.run`
    insert into slack_app (team_id, team, bot_user_id, api_url, tokens, open_channels)
    values ('T1', 'team', 'B1', ${site.url}, '', '{}')`;
  await ok(admin.post('/v1/event-templates', { name: GUESS, severity: 'minor', message: 'Raised' }));
  await ok(admin.put(`/v1/host-commands/${GUESS}`, { description: 'For all', template: 'uptime' }));

  await countFrom(site, HIDDEN);
  await ok(admin.post('/v1/credentials', { name: SECRET, username: 'ops', password: 'tern-basalt-9120' }));
  const owner = await site.asUser({ rights: allRightsBut(), grants: { control: [1], modify: [1] } });
  const hidden = await plantEstate(site, `${GUESS}-zq7x`, SECRET);
  await ok(admin.put(`/v1/objects/${hidden.id}/grants/${owner.id}`, { rights: ['read'] }));
  await plantRecords(site, owner, hidden, SECRET);
  const { assistant, task } = await plantRuns(site, owner, hidden, SECRET);
  await plantOperator(site, `${hidden.name} site watch`, hidden, hidden.containerId);
  await plantOperator(site, `${hidden.name} watch`, hidden);
  await plantSnapshots(site, hidden, '127.0.0.2/24', SECRET);
  await ok(admin.post('/v1/intake/logs', [SECRET]));
  await addSource(site, 'prometheus', hidden, SECRET);
  await raiseAlarms(db, [
    { key: 'second', source: 'test', objectId: hidden.id, severity: 'minor', message: SECRET },
  ]);

  await countFrom(site, OWN);
  const own = await plantEstate(site, 'web-open', 'nginx is slow');
  const grants = { control: [own.containerId], modify: [own.containerId] };
  const outsider = await site.asUser({ rights: allRightsBut(), grants });
  await ok(admin.patch(`/v1/objects/${own.id}`, { responsibleIds: [outsider.id] }));
  await plantRecords(site, outsider, own, 'nginx is slow');
  await plantRuns(site, outsider, own, 'nginx is slow');
  await plantOperator(site, 'watch', own);
  await plantSnapshots(site, own, '127.0.0.1/24', 'nginx is slow');
  await addSource(site, 'netxms', own, 'Monitoring');
  // The outsider may query a source only if it has synced one of their nodes. `own.id + 2` is the twin.
  for (const [kind, nodeId] of Object.entries({ netbox: own.id, librenms: own.id + 2 })) {
    const { id } = await addSource(site, kind, { ...own, name: kind }, 'Inventory');
    await db.run`insert into source_nodes (node_id, source_id, external_id, synced) values (${nodeId}, ${id}, '1', '{}')`;
  }

  // Where the two sets touch.
  await ok(admin.put(`/v1/incidents/${OWN}/alarms/${HIDDEN + 1}`));
  await db.run`
    insert into neighbours (node_id, protocol, local_port, local_key, name, port)
    values (${own.id}, 'lldp', 'eth0', 'eth0', ${hidden.name}, 'kx93w')`;
  const { items } = await ok(outsider.get('/v1/approvals?state=pending'));
  const proposal = items.find((approval) => approval.proposal);
  await ok(outsider.post(`/v1/approvals/${proposal.id}/approve`));
  await concludeApproval(db, proposal.id);

  await countFrom(site, LATER);
  return { owner, outsider, hidden, own, ownersRunId: task.id, ownersAssistant: assistant };
}

export type Planted = Awaited<ReturnType<typeof plant>>;

/** Every row of every table, as text. */
export async function everyRow({ db }: Installation): Promise<Set<string>> {
  const tables = await db.column<string>`select tablename from pg_tables where schemaname = 'public'`;
  const selects = tables.map((table) => `select '${table} ' || to_jsonb(one)::text from "${table}" one`);
  return new Set(await db.column<string>`${new Sql([selects.join(' union all ')], [])}`);
}

/** What records a request, refused or not, and so may hold any id that it gave. */
const RECORD = /^(audit|runs|steps|calls) /;
/** What follows from any work, and belongs to nobody. */
const PLUMBING = /^(outbox|account_proofs|log_segments) /;
const inSet = (first: number) => new RegExp(`\\b${Math.floor(first / 100)}\\d\\d\\b`);

/** The rows that are not the outsider's and have changed or gone, and the new ones that refer to a hidden one. */
export function trespasses(before: Set<string>, after: Set<string>): string[] {
  const isOutsiders = (row: string) => inSet(OWN).test(row) || inSet(LATER).test(row);
  const changed = [...before].filter((row) => !after.has(row) && !isOutsiders(row) && !PLUMBING.test(row));
  const added = [...after].filter(
    (row) => !before.has(row) && inSet(HIDDEN).test(row) && !RECORD.test(row) && !PLUMBING.test(row),
  );
  return [...changed.map((row) => `changed: ${row}`), ...added.map((row) => `added: ${row}`)];
}
