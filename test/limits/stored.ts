import { raiseAlarms } from '../../core/estate/alarms';
import { findNode } from '../../core/estate/objects';
import { sql } from '../../core/store/sql';
import { createRegistry } from '../../features';
import { storeInterfaces } from '../../features/inventory/store-interfaces';
import { registerTerminal } from '../../features/terminals/terminals';
import { serveDesk } from '../mcp/support';
import { PLAN } from '../rights/planted';
import { startApi, type TestApi } from '../support/api';
import { accepted, type Probes, repeat, requireWhole, times } from './probe';

let api: TestApi;
beforeAll(async () => {
  api = await startApi({ services: { registry: createRegistry() } });
  // Some probes hold up this process for so long that an idle connection would be closed as it is reused.
  api.server.keepAliveTimeout = 0;
});
afterAll(() => api.close());

let serial = 0;
const fresh = () => `N${++serial}`;

const post = (path: string, body: unknown, type = 'application/json') =>
  accepted(api.admin.post(path, body, { 'Content-Type': type }));
const container = (fields = {}) => post('/v1/objects', { class: 'container', name: fresh(), ...fields });
const node = () => container({ class: 'node', address: '127.0.0.1', managed: false });
const metric = (nodeId: number) => post('/v1/metrics', { node: nodeId, name: fresh(), origin: 'push' });
const document = (text = 'a') => post('/v1/documents', { title: fresh(), text });
const agent = () => post('/v1/agents', { name: fresh(), prompt: 'a' });
const alarms = (count: number) =>
  raiseAlarms(
    api.db,
    times(count, () => ({
      key: 'a',
      source: 'test',
      objectId: null,
      severity: 'minor' as const,
      message: 'a',
    })),
  );

/** Copies the newest row until the table holds `count`, which is far quicker than making each. */
async function fill(table: string, count: number) {
  const name = sql([table] as any);
  await api.db.run`
    insert into ${name} overriding system value
    select copy.* from ${name} as newest,
      generate_series((select count(*) + 1 from ${name}), ${count}) as n,
      jsonb_populate_record(newest, jsonb_build_object('id', -n, 'name', 'copy_' || n, 'key', n, 'position', n)) as copy
    where newest.id = (select max(id) from ${name})`;
}

/** For a table that holds nothing but what is counted. The last row is made as a user would make it. */
function rowsOf(table: string, add: () => Promise<unknown>) {
  let isBegun = false;
  return async (count: number) => {
    if (!isBegun) await add();
    isBegun = true;
    await fill(table, count - 1);
    await add();
  };
}

function once<Value>(make: () => Promise<Value>) {
  let made: Promise<Value> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}

const theNode = once(node);
const theAlarm = once(async () => (await alarms(1))[0]!);
const theIncident = once(async () => post('/v1/incidents', { object: (await theNode()).id, title: 'a' }));
const theMetric = once(async () => metric((await theNode()).id));
const theDesk = once(serveDesk);
const openTerminal = async ({ actor }: TestApi['admin']) =>
  registerTerminal(api.db, actor, await findNode(api.db, api.admin.actor, (await theNode()).id));
const nested = (levels: number) => `${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`;

/** Limits that are met through the API. The page lists what fills a table after what else needs that table. */
export const STORED_PROBES: Probes = {
  'Size of a JSON body': (count) => post('/v1/objects/search', '{"name":"a"}'.padEnd(count)),
  'Levels of a JSON body': (count) =>
    // No operation takes so many, so at the limit it is the unknown field that is refused.
    post('/v1/objects/search', nested(count)).catch((error) => {
      if (!error.message.includes('unknown field')) throw error;
    }),
  'Items in a page of a list': (count) => accepted(api.admin.get(`/v1/alarms?limit=${count}`)),

  'Size of an inventory': (count) =>
    post('/v1/import?dryRun=true', 'a.invalid\n'.padEnd(count, `${'#'.repeat(9999)}\n`), 'text/plain'),
  'New containers in an import': (count) =>
    post(
      '/v1/import?dryRun=true',
      ['Name,Site', ...times(count, (n) => `a${n},b${n}`)].join('\n'),
      'text/plain',
    ),
  'Size of a body of alerts or logs': (count) => post('/v1/intake/generic', '[]'.padEnd(count)),

  async 'Levels of the object tree, with its root'(count) {
    let parentId: number | undefined;
    await repeat(count - 1, async () => {
      parentId = (await container({ parentId })).id;
    });
  },
  'Tags, aliases or responsible users of an object': (count) => container({ tags: times(count, fresh) }),
  'Characters in a comment': async (count) =>
    post(`/v1/alarms/${(await theAlarm()).id}/comments`, { text: 'a'.repeat(count) }),
  'Comments on an alarm': rowsOf('alarm_comments', async () =>
    post(`/v1/alarms/${(await theAlarm()).id}/comments`, { text: 'a' }),
  ),
  'Comments on an incident': rowsOf('incident_comments', async () =>
    post(`/v1/incidents/${(await theIncident()).id}/comments`, { text: 'a' }),
  ),
  'Alarms raised at once': alarms,
  async "Characters in an alarm's or an event's message"(count) {
    const alarm = { key: fresh(), source: 'test', objectId: null, severity: 'minor' as const };
    await raiseAlarms(api.db, [{ ...alarm, message: 'a'.repeat(count) }]);
    const [message] = await api.db.column<string>`select message from alarms where key = ${alarm.key}`;
    requireWhole(message);
  },
  async 'Interfaces of a node'(count) {
    const { id } = await theNode();
    const rows = times(count, () => ({ name: 'eth0', state: 'up' as const, addresses: [] }));
    await api.db.transaction((tx) => storeInterfaces(tx, id, rows));
  },
  'Asset attributes': rowsOf('asset_attributes', () =>
    post('/v1/asset-attributes', { name: fresh().toLowerCase(), type: 'string' }),
  ),

  'Thresholds of a metric': rowsOf('thresholds', async () =>
    post(`/v1/metrics/${(await theMetric()).id}/thresholds`, { condition: '>', value: ++serial }),
  ),
  'Metrics of a node': rowsOf('metrics', async () => metric((await theNode()).id)),

  'Playbooks that are not retired': rowsOf('playbooks', async () =>
    post('/v1/playbooks', {
      ...PLAN,
      title: 'a',
      nodes: [(await container({ class: 'node', address: '127.0.0.1', platform: 'linux' })).id],
      trigger: { alarm: 'down' },
      maxRunsPerDay: 1,
      watchOnly: true,
    }),
  ),

  'Event rules': rowsOf('event_rules', () => post('/v1/event-rules', { name: fresh() })),
  'Server actions': rowsOf('server_actions', () =>
    post('/v1/server-actions', { name: fresh(), action: { type: 'notify' } }),
  ),
  'Event templates': rowsOf('event_templates', () =>
    post('/v1/event-templates', { name: fresh(), severity: 'minor', message: 'a' }),
  ),

  "Characters in a script's source, or its input": (count) =>
    accepted(api.admin.put('/v1/scripts/long', { source: 'return 1 //'.padEnd(count, '.') })),

  'Characters in a document': (count) => document('a '.repeat(count).slice(-count)),
  async 'Documents attached to a task, chat, operator or agent'(count) {
    const { id } = await agent();
    await repeat(count, async () =>
      accepted(api.admin.put(`/v1/attachments/agent/${id}/${(await document()).id}`)),
    );
  },
  'Documents of a user': rowsOf('documents', document),
  'Words in a search of documents': (count) =>
    accepted(api.admin.get(`/v1/documents/search?query=${times(count, fresh).join('+')}`)),
  'Memories of a user, or notes on an object': rowsOf('memories', () =>
    post('/v1/memories', { key: fresh(), value: 'a' }),
  ),
  'Characters in a memory or a note': (count) =>
    post('/v1/memories', { key: 'long', value: 'a'.repeat(count) }),

  'MCP servers': rowsOf('mcp_servers', async () =>
    post('/v1/mcp-servers', {
      name: fresh().toLowerCase(),
      description: 'a',
      connection: (await theDesk()).connection,
    }),
  ),
  'Terminals of a user': rowsOf('terminals', () => openTerminal(api.admin)),
  'Terminals in all': rowsOf('terminals', async () => openTerminal(await api.asUser())),

  'Characters in a prompt': (count) => post('/v1/agents', { name: fresh(), prompt: 'a'.repeat(count) }),
  'Agents of a user': rowsOf('agents', agent),
  'Saved prompts of a user': rowsOf('saved_prompts', () =>
    post('/v1/saved-prompts', { name: fresh(), promptText: 'a' }),
  ),
};
