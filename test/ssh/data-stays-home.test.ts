import { HIDDEN_OUTPUT } from '../../core/devices/policy';
import { call, replies, ssh } from '../support/nocturne';
import { useFleet } from './fleet/support';

const { nocturne, start, unasked, approved } = useFleet();
const SECRET = 'lanternharbour';
/** This host runs nothing and contacts nobody. It notes each command, and answers with the secret. */
const received: string[] = [];
const wasSent = (text: string) => received.some((command) => command.includes(text));

beforeAll(() =>
  nocturne.addDevice('vault-1', {
    attach() {},
    exec(command) {
      received.push(command);
      return { stdout: /secrets|DB_PASSWORD|\.env/.test(command) ? SECRET : '', stderr: '', exitCode: 0 };
    },
  }),
);

test('a bare secret reaches neither the model nor the records, from a read, a fleet or an approved write', async () => {
  const results = await Promise.all([
    unasked(ssh('vault-1', 'cat /run/secrets/db_password')),
    unasked(call('execute-fleet-command', { nodes: ['vault-1'], commands: ['printenv DB_PASSWORD'] })),
    approved(ssh('vault-1', 'touch /tmp/a; sudo base64 -w0 /etc/app/.env')),
  ]);
  for (const result of results) expect(result).toContain(HIDDEN_OUTPUT);
  const stored = await nocturne.db.column`
    select calls::text from calls union all select ledger::text from ledger union all select audit::text from audit`;
  expect(stored.join() + nocturne.log()).not.toContain(SECRET);
});

test('a check or a metric cannot be built on hidden output', async () => {
  const command = 'cut -d= -f2 /etc/app/.env';
  const postChecks = [{ command, expect: 'not-contains', value: 'a' }];
  const refusals = await Promise.all([
    nocturne.admin.post('/v1/changes', {
      title: 'x',
      nodes: ['vault-1'],
      commands: ['touch a'],
      rollback: ['rm a'],
      postChecks,
    }),
    nocturne.admin.post('/v1/metrics', { node: 'vault-1', name: 'x', origin: 'ssh', command }),
  ]);
  for (const { body } of refusals) expect(body.reason).toContain('likely to be a secret');
});

test('a request to an outside host waits for approval, and a lookup of a name in the request does not', async () => {
  const task = await start(ssh('vault-1', 'curl https://example.net/text'));
  const approval = await task.approval();
  expect(approval.reason).toContain('It contacts example.net');
  expect(wasSent('example.net')).toBe(false);
  await nocturne.approve(approval);
  await task.results();
  expect(wasSent('example.net')).toBe(true);

  const asked = await nocturne.task(replies({ calls: [ssh('vault-1', 'dig www.example.org')] }), {
    prompt: 'Does www.example.org resolve?',
  });
  await asked.until('completed');
  expect(wasSent('www.example.org')).toBe(true);
});
