import { Sql } from '../../core/store/sql';
import { runUpkeep } from '../../engine/upkeep';
import { FEATURES } from '../../features';
import { openSegment } from '../../features/logs/segments';
import { startApi, type TestApi } from '../support/api';

/**
 * Tables that grow with use, parents first. Each gets one row, with these values (as SQL) and a filler for every
 * other required column. The row must outlast upkeep while it is fresh, and go once it is old.
 */
const PRUNED: Record<string, Record<string, string>> = {
  tokens: { kind: `'api'`, expires_at: `now() + '1 day'` },
  login_failures: {},
  login_addresses: {},
  account_proofs: { stage: `'login'` },
  alarms: { state: `'resolved'` },
  alarm_comments: {},
  alerts: {},
  events: {},
  rule_firings: {},
  messages: { type: `'alert'`, expires_at: `now() + '1 day'` },
  message_reads: {},
  deliveries: { channel_id: '1', origin: `'message'`, type: '1', title: '1', body: '1', state: `'sent'` },
  runs: { kind: `'task'`, on_write: `'wait'`, permission: `'auto'`, state: `'completed'`, ended_at: 'now()' },
  steps: {},
  calls: { run_id: '1', position: '1', status: `'done'` },
  approvals: { state: `'approved'`, followed_up: 'true' },
  ledger: { state: `'done'` },
  questions: { type: `'text'` },
  holds: { run_id: '1' },
  audit: {},
  tasks: { outcome: `'completed'` },
  chats: {},
  agents: { deleted_at: 'now()' },
  triage_alarms: { waiting_since: 'null' },
  model_usage: {},
  executions: { status: `'completed'` },
  observations: {},
  observation_reports: {},
  metric_hours: {},
  log_lines: { id: '10000001' },
  log_blocks: { first_id: '10000001' },
  log_groups: { id: '10000001' },
  log_listeners: {},
  incidents: { state: `'closed'` },
  incident_alarms: {},
  incident_causes: {},
  incident_comments: {},
  incident_activity: {},
  analyses: { depth: `'quick'`, started_at: 'now()', outcome: `'completed'` },
  maintenance: { state: `'ended'` },
  file_versions: {},
  asset_changes: {},
  remembered_replies: {},
  changes: { state: `'completed'`, ended_at: 'now()' },
  change_nodes: {},
  change_files: {},
  playbooks: { state: `'retired'` },
  playbook_runs: { ended_at: 'now()' },
  state_changes: { nature: `'state'` },
  configuration_notices: {},
  terminals: { closed_at: 'now()' },
  terminal_records: {},
  terminal_requests: {},
  slack_handled: {},
  slack_posts: {},
  slack_threads: {},
  slack_turns: {},
};

/** Pruned too, and shown by a test of their own below. */
const PRUNED_OTHERWISE = ['log_segments', 'drafts', 'operator_news', 'account_refusals'];

const BOUNDED: Record<string, string> = {
  'set up by people, and deleted by them': `
    principals memberships grants credentials secrets node_secrets objects responsible_users channels change_policies escalation_policies saved_prompts
    operators scripts host_commands snmp_logins metrics thresholds trap_credentials event_templates server_actions
    event_rules map_marks file_roots asset_attributes assets asset_values sources sign_on_provider sign_on_mappings
    slack_app mcp_servers providers alert_senders`,
  'a row or a few for each setting, user, node, rule or metric, which are overwritten': `
    settings installation event_progress configuration_modes suggestion_counts reachability overrides host_keys
    collections node_facts interface_details rule_troubles anomaly_profiles identities slack_links slack_codes
    node_locks source_nodes provider_outages`,
  'what a node or a server last reported, replaced at each reading': `
    hardware_components software_packages neighbours arp_entries mac_entries routes mcp_tools snapshots`,
  'capped as they are written':
    'retired_secrets config_backups memories attachments documents document_passages',
  "a person's versions are kept with their document, and a run's are capped": 'document_versions',
  'deleted as it is delivered': 'outbox',
  'deleted when its fault ends, or with its incident or approval': 'pages escalations',
  'a row for each upgrade or restore': 'migrations restores',
};

let api: TestApi;
const execute = (text: string) => api.db.run`${new Sql([text], [])}`;
const upkeep = () => runUpkeep({ ...api.services, signal: new AbortController().signal }, FEATURES);

async function withRows(tables: string[]) {
  const counts = await Promise.all(tables.map((table) => execute(`select from ${table}`)));
  return tables.filter((_, index) => counts[index]);
}

const FILLERS = {
  ARRAY: `'{}'`,
  json: `'{}'`,
  jsonb: `'{}'`,
  boolean: 'false',
  date: 'current_date',
  uuid: 'gen_random_uuid()',
  'USER-DEFINED': `'major'`,
  'timestamp with time zone': 'now()',
};

/** The filler for anything else is 1, which is also the id of each parent. */
async function insert(table: string, values: Record<string, string> = {}) {
  const required = await api.db.all<{ name: string; type: string }>`
    select column_name as name, data_type as type from information_schema.columns
    where table_name = ${table} and table_schema = 'public' and is_nullable = 'NO' and column_default is null
      and is_identity = 'NO' and is_generated = 'NEVER'`;
  const row = {
    ...Object.fromEntries(required.map(({ name, type }) => [name, FILLERS[type] ?? `'1'`])),
    ...values,
  };
  await execute(`insert into ${table} (${Object.keys(row)}) values (${Object.values(row)})`);
}

async function ageEverything() {
  const columns = await api.db.all<{ table: string; name: string }>`
    select table_name as table, column_name as name from information_schema.columns
    join pg_class on oid = to_regclass(table_name) and relkind in ('r', 'p') and not relispartition
    where table_schema = 'public' and data_type in ('date', 'timestamp with time zone') and is_generated = 'NEVER'`;
  for (const { table, name } of columns)
    await execute(`update ${table} set "${name}" = "${name}" - interval '10 years'`);
  await execute(`delete from installation where name = 'messages-cleaned'`);
}

beforeAll(async () => {
  api = await startApi();
  await insert('channels');
  await insert('operators');
  await insert('credentials');
  await insert('slack_app');
  await insert('slack_links');
  await insert('metrics', { origin: `'push'` });
});
afterAll(() => api.close());

test('every table is either pruned or named as bounded', async () => {
  const tables = await api.db.column<string>`
    select relname from pg_class
    where relnamespace = 'public'::regnamespace and relkind in ('r', 'p') and not relispartition`;
  const bounded = Object.values(BOUNDED).flatMap((names) => names.trim().split(/\s+/));
  expect([...Object.keys(PRUNED), ...PRUNED_OTHERWISE, ...bounded].sort()).toEqual(tables.sort());
});

test('fresh rows are kept, and old ones are deleted', async () => {
  await openSegment(api.db);
  for (const [table, values] of Object.entries(PRUNED)) await insert(table, values);
  const tables = [...Object.keys(PRUNED), 'log_segments'];

  await upkeep();
  expect(await withRows(tables)).toEqual(tables);

  await ageEverything();
  // What rests on another row goes in the round after that.
  await upkeep();
  await upkeep();
  expect(await withRows(tables)).toEqual([]);
});

test('the draft of a deleted run goes, and so does the refusal of a credential that was edited since', async () => {
  await insert('drafts', { run_id: '99' });
  await insert('account_refusals', { stage: `'login'`, credential_version: `'earlier'` });
  await upkeep();
  expect(await withRows(['drafts', 'account_refusals'])).toEqual([]);
});

test('an operator that takes in no news keeps the newest', async () => {
  await api.db.run`insert into operator_news (operator_id, text) select 1, generate_series(1, 1010)`;
  await upkeep();
  expect(await api.db.one`select count(*), min(text::integer) from operator_news`).toEqual({
    count: 1000,
    min: 11,
  });
});
