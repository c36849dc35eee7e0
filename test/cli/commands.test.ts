import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { commandTree } from '../../scripts/reference/commands';
import { startReceiver } from '../messages/receiver';
import { eventually } from '../support/eventually';
import {
  call,
  finish,
  LAB_PASSWORD,
  observe,
  replies,
  resultsIn,
  ssh,
  useNocturne,
} from '../support/nocturne';
import { cliFor } from './spawn';

const nocturne = useNocturne();
const cli = cliFor(nocturne);
const folder = mkdtempSync(join(tmpdir(), 'nocturne-cli-'));
afterAll(() => rmSync(folder, { recursive: true }));

test('a followed task shows its steps and what it waits for, and goes on once approved', async () => {
  const { name } = await nocturne.addHost();
  const { tag } = nocturne.script(
    replies(
      { text: 'Looking first.', calls: [ssh(name, 'systemctl status nginx')] },
      { text: 'It needs a restart.', calls: [ssh(name, 'sudo systemctl restart nginx')] },
      { text: 'Restarted.\nTo allow it: \u001b[2Jnothing' },
    ),
  );
  const following = cli.start(['task', 'create', `Mend it. ${tag}`, '--follow']);
  const [, id] = await following.until(/^To allow it: +nocturne approval approve (\d+)$/m);

  const shown = await cli.ok('approval', 'show', id);
  expect(shown).toMatch(
    /^Approval +\d+, pending, .+ left\nCommand +sudo systemctl restart nginx\nTargets +web-\w+ +ops@127/,
  );
  expect(shown).toMatch(/Looked at +call \d+: .*systemctl status nginx/);
  expect(await cli.ok('message', 'list', '--unread')).toContain(`approval ${id}, pending`);
  await cli.ok('approval', 'approve', id);

  const { code, out } = await following.ended;
  expect(code).toBe(0);
  expect(out.match(/Looking first/g)).toHaveLength(1);
  expect(out).toContain('  | Restarted.\n  | To allow it: \\u001b[2Jnothing\n');
  expect(out).toMatch(/^Evidence +call \d+/m);
  expect(await cli.json('approval', 'list')).toEqual([]);
  expect(await cli.json('approval', 'list', '--state', 'all')).toMatchObject([{ state: 'approved' }]);
  const auditedSince = (time: Date) =>
    cli.json('audit', 'list', '--node', name, '--from', time.toISOString());
  expect(await auditedSince(new Date(0))).not.toEqual([]);
  expect(await auditedSince(new Date(Date.now() + 60_000))).toEqual([]);
  expect(await cli.ok('audit', 'ledger', '--node', name)).toMatch(/done .* systemctl restart nginx/);
});

test('a question is answered and a change rejected, and the model hears both', async () => {
  const { name } = await nocturne.addHost();
  const task = await nocturne.task(
    replies(
      { calls: [call('ask-user-choice', { question: 'Which one?', options: ['nginx', 'cron'] })] },
      { calls: [ssh(name, 'touch /tmp/a\ntouch /tmp/b')] },
    ),
  );
  const following = cli.start(['task', 'follow', String(task.id)]);
  const [, questionId] = await following.until(/nocturne question answer (\d+)/);
  await cli.ok('question', 'answer', questionId, 'cron');
  const [, approvalId] = await following.until(/nocturne approval reject (\d+)/);
  await cli.ok('approval', 'reject', approvalId, '--reason', 'Not tonight');

  expect((await following.ended).out).toMatch(/Command +1\| touch \/tmp\/a\n +2\| touch \/tmp\/b/);
  expect(resultsIn(task.requests[2]).join()).toMatch(/cron.*Not tonight/s);
});

test('a run that looked at nothing says so, and is replayed and compared', async () => {
  const task = await nocturne.task(replies(finish('All is healthy.')));
  await task.until('completed');
  const runId = String(await task.runId());
  expect(await cli.ok('task', 'show', String(task.id))).toMatch(/Assessment +UNKNOWN/);
  expect(await cli.ok('run', 'show', runId)).toMatch(/Assessment +UNKNOWN/);
  expect(await cli.ok('task', 'list')).toMatch(new RegExp(`^ *${task.id} +completed \\(no evidence\\)`, 'm'));

  const events = (await cli.ok('run', 'replay', runId, '--follow', '--json')).trim().split('\n');
  const { event, data } = JSON.parse(events.at(-1)!);
  expect([event, data.dryRun]).toEqual(['end', true]);
  expect(await cli.ok('run', 'compare', String(data.id))).toMatch(/^ {2}finish-iteration .*: done$/m);
});

test('a change with an unknown outcome is pointed out, warned of and settled', async () => {
  const { name, server } = await nocturne.addHost();
  server.inject({ kind: 'drop-after', match: 'first' });
  const task = await nocturne.task(
    replies({ calls: [ssh(name, 'touch /tmp/first')] }, { calls: [ssh(name, 'touch /tmp/second')] }),
  );
  const following = cli.start(['run', 'follow', String(await task.runId())]);
  await nocturne.approve(await task.approval());
  await following.until(/UNKNOWN OUTCOME.*\nWARNING +Nobody knows yet/s);

  const [entry] = await cli.json('audit', 'ledger', '--state', 'unknown');
  await cli.ok('audit', 'settle', String(entry.id), 'done');
  expect(await cli.ok('approval', 'list')).not.toContain('WARNING');
  await cli.ok('task', 'cancel', String(task.id));
  expect((await following.ended).code).toBe(1);
});

test('following a run that fails exits with 1', async () => {
  const { tag } = nocturne.script(() => ({ status: 401, error: 'Bad key' }));
  const { code, out } = await cli.run(['task', 'create', '--file', '-', '--follow'], tag);
  expect([code, out]).toEqual([1, expect.stringMatching(/^Run +\d+, failed/m)]);
});

test('a node takes its password from standard input or a file, and a failed check exits with 1', async () => {
  const { server } = await nocturne.addHost();
  const login = ['--address', '127.0.0.1', '--port', String(server.port), '--user', 'ops', '--tags', 'new'];
  const file = join(folder, 'password');
  writeFileSync(file, `\uFEFF${LAB_PASSWORD}\r\n`);
  await cli.ok('node', 'add', 'good', ...login, '--password-file', file);
  await cli.ok('node', 'update', 'good', '--platform', 'linux');
  expect(await cli.json('node', 'check', 'good')).toMatchObject([{ login: true }]);

  expect((await cli.run(['node', 'add', 'bad', ...login], 'not-the-password\n')).code).toBe(0);
  const { code, out } = await cli.run(['node', 'check', '--tag', 'new']);
  expect([code, out]).toEqual([1, expect.stringContaining('2 nodes checked, 1 with a problem.')]);
  expect((await cli.run(['node', 'check', '--tag', 'none'])).code).toBe(1);
});

test('an operator is created by name, and its observation is dismissed', async () => {
  const { name } = await nocturne.addHost();
  const { tag } = nocturne.script(
    replies(
      { calls: [ssh(name, 'df -h')] },
      observe({ title: 'Disk fills', object: name }),
      finish('Noted.'),
    ),
  );
  const created = await cli.json(
    'operator',
    'create',
    'Night',
    '--persona',
    tag,
    '--min-interval',
    '10m',
    '--enable',
  );
  expect(created).toMatchObject({ minInterval: 600, enabled: true });

  const { id } = await eventually(async () => (await nocturne.admin.get('/v1/observations')).body.items[0]);
  expect(await cli.ok('observation', 'show', String(id))).toMatch(/Evidence +call \d+: .*df -h/);
  expect(await cli.json('observation', 'dismiss', String(id), '--reason', 'Known')).toMatchObject({
    reviewReason: 'Known',
  });
  expect(await cli.json('operator', 'disable', 'night')).toMatchObject({ state: 'disabled' });
});

test("a channel takes its URL from standard input, and its test's exit code is true", async () => {
  const receiver = await startReceiver();
  const created = await cli.run(
    ['channel', 'create', 'ops', '--kind', 'webhook', '--sign'],
    `${receiver.url}\nwords\n`,
  );
  expect([created.code, created.out]).toEqual([0, expect.not.stringContaining('private-path')]);
  expect(await cli.ok('channel', 'test', 'ops')).toBe('Sent.\n');
  expect(receiver.requests[0].headers['nocturne-signature']).toMatch(/^sha256=/);
  receiver.answer = () => ({ status: 404, text: 'no_service' });
  expect(await cli.run(['channel', 'test', 'ops'])).toMatchObject({
    code: 1,
    out: 'Not sent. HTTP 404 no_service\n',
  });
});

test('every `list` works with no options', async () => {
  const lists = commandTree().commands.filter(({ commands }) =>
    commands.some((one) => one.name() === 'list'),
  );
  expect(lists.length).toBeGreaterThan(20);
  for (const command of lists) expect(await cli.json(command.name(), 'list')).toBeInstanceOf(Array);
});
