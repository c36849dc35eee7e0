import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { toolsFor } from '../../features/backup/commands/archive/tools';
import { contains } from '../changes/support';
import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { finish, hang, observe, replies, ssh, useNocturne } from '../support/nocturne';
import { countRows, FIXTURES, RESTART, TAGS } from './fixtures';

const key = '7e57'.repeat(16);
const nocturne = useNocturne({ env: { NOCTURNE_SECRET_KEY: key } });
const post = (path: string, body: object) => nocturne.ok(nocturne.admin.post(path, body));

async function addEstate() {
  const { id } = await nocturne.addHost('web-1');
  await nocturne.addUser(['use-assistant', 'approve'], { [id]: ['read', 'control'] });
  await post('/v1/channels', {
    name: 'hook',
    destination: { kind: 'webhook', url: `${nocturne.url}/nowhere` },
  });
  await post('/v1/intake/generic', { name: 'Disk full', node: 'web-1', severity: 'minor' });
  await post('/v1/intake/logs', [{ host: 'web-1', message: 'nginx: worker process exited' }]);
  await post('/v1/incidents/from-alarms', { alarmIds: [1] });
  await post('/v1/assets', { name: 'web-1', object: 'web-1', properties: { model: 'R650' } });
  const metric = await post('/v1/metrics', { node: 'web-1', name: 'load', origin: 'push' });
  await post(`/v1/metrics/${metric.id}/thresholds`, { condition: '>', value: 8 });
  await post('/v1/maintenance', { object: 'web-1', reason: 'Upgrade', minutes: 5 });
  await post('/v1/documents', { title: 'Restarting nginx', text: 'Check the configuration first.' });
  await post('/v1/changes', {
    title: 'Restart',
    nodes: [id],
    commands: [RESTART],
    rollback: [RESTART],
    postChecks: [contains('uptime', 'load')],
  });
  await post('/v1/agents', { name: 'triage', prompt: 'Find the cause.' });
}

async function addFinishedWork() {
  const task = await nocturne.task(
    replies({ calls: [ssh('web-1', 'uptime')] }, { calls: [ssh('web-1', RESTART)] }),
  );
  await nocturne.approve(await task.approval());
  await task.until('completed');
  await (await openChat(nocturne, replies())).say();
}

async function addUnfinishedWork() {
  nocturne.script(replies({ calls: [ssh('web-1', RESTART)] }), TAGS.waiting);
  await post('/v1/tasks', { prompt: TAGS.waiting });
  await eventually(() => nocturne.db.first`select from approvals where state = 'pending'`);

  const { requests } = nocturne.script(
    replies(
      { calls: [ssh('web-1', 'df')] },
      observe({ title: 'Disk', body: 'Full.', object: 'web-1' }),
      hang,
      finish('Quiet.'),
    ),
    TAGS.operator,
  );
  await post('/v1/operators', { name: TAGS.operator, enabled: true });
  await eventually(() => requests.length === 3);

  await post('/v1/tasks', { prompt: TAGS.nightly, cron: '0 2 * * *' });
}

// `npm run record-release` adds this version's data to that which later versions must open.
test('records a small installation with work under way', async () => {
  await addEstate();
  await addFinishedWork();
  await addUnfinishedWork();
  await nocturne.kill();

  const { db } = nocturne;
  await db.run`update tasks set due_at = now() where prompt = ${TAGS.nightly}`;
  await db.run`delete from log_listeners`;
  const tools = await toolsFor(db);
  const dump = await text(tools.toSql(tools.dump('--format=custom')));
  const { version } = require('../../package.json');
  const migrations = await db.column`select name from migrations order by name`;
  const manifest = { version, takenAt: new Date().toISOString(), postgres: tools.major, migrations };

  mkdirSync(FIXTURES, { recursive: true });
  // Without its comments and what only some versions of Postgres know, it loads on any.
  const sql = dump
    .replace(/^(--.*|\\(un)?restrict .*|SET transaction_timeout .*)\n/gm, '')
    .replace(/\n{3,}/g, '\n\n');
  writeFileSync(join(FIXTURES, `${version}.sql`), sql);
  writeFileSync(
    join(FIXTURES, `${version}.json`),
    `${JSON.stringify({ manifest, key, rows: await countRows(db) })}\n`,
  );
  expect(sql).toContain(TAGS.waiting);
});
