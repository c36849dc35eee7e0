import { wake } from '../../core/store/outbox';
import { LAB_FORMATS, type LabReply } from '../../lab/model';
import { eventually } from '../support/eventually';
import { historyText } from '../support/histories';
import { call, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const RESTART = 'sudo systemctl restart nginx';

/** One provider for each wire format, told apart by the slot that it serves. */
const SLOT_OF = {
  chat: 'background',
  responses: 'interactive',
  anthropic: 'analytical',
  mistral: 'delegation',
  ollama: 'default',
};
const nocturne = useNocturne({
  config: (model) =>
    LAB_FORMATS.map((format) => model.configFor(format, { Slots: SLOT_OF[format] }, format)).join('\n'),
});

/** Gives these replies in turn, whatever it is asked. */
const inTurn =
  (...turns: LabReply[]) =>
  () =>
    turns.shift() ?? { text: 'Done.' };

// An overflow is the only thing that a provider may ever have to refuse.
afterEach(() =>
  expect(nocturne.model.refusals.splice(0).filter((why) => !/context|too long/.test(why))).toEqual([]),
);

describe.each(LAB_FORMATS)('%s', (format) => {
  const start = (script: Parameters<typeof nocturne.task>[0]) =>
    nocturne.task(script, { modelSlot: SLOT_OF[format] });

  test('calls that share an id, or have none, each get their own approval and result', async () => {
    const { name, server } = await nocturne.addHost();
    const task = await start(
      replies(
        {
          thinking: 'First.',
          calls: [
            { ...ssh(name, 'uptime'), id: 'same' },
            { ...call('server-stats', format === 'ollama' ? {} : ''), id: null },
          ],
        },
        { thinking: 'Then.', calls: [call('load-skill', { name: 'tasks' })] },
        { thinking: 'Last.', calls: [{ ...ssh(name, RESTART), id: 'same' }] },
      ),
    );
    await nocturne.approve(await task.approval());
    await task.until('completed');
    expect(server.executed).toEqual(['uptime', RESTART]);
    expect(resultsIn(task.requests[3]!).map((text) => /status="(\w+)"/.exec(text)![1])).toEqual([
      'done',
      'done',
      'done',
      'done',
    ]);
  });

  test('a call that was cut off is never run or offered for approval', async () => {
    const { name, server } = await nocturne.addHost();
    const cutOff =
      format === 'ollama'
        ? ssh(name, 'rm -r /tmp/cache')
        : call('execute-ssh-command', `{"node":"${name}","command":"rm -r /tmp/cache`);
    const task = await start(() => ({ calls: [cutOff], stop: 'length' }));
    const { runs, explanation } = await task.until('failed');
    expect(explanation).toContain('cut off');
    expect(task.requests).toHaveLength(5);
    expect(server.commands).toEqual([]);
    expect((await nocturne.admin.get(`/v1/approvals?runId=${runs[0].id}`)).body.items).toEqual([]);
  });

  test('an outage is waited out: half an answer is dropped, and earlier calls are not made again', async () => {
    const { name, server } = await nocturne.addHost();
    const task = await start(
      inTurn(
        { calls: [ssh(name, 'uptime')] },
        { text: 'Half an', streamError: 'Overloaded' },
        { text: 'Half an', cut: true },
        { text: 'Whole.' },
      ),
    );
    expect((await task.until('completed')).explanation).toBe('Whole.');
    expect((await task.run()).steps.map(({ text }) => text).slice(1, 3)).toEqual(['', 'Whole.']);
    expect(server.executed).toEqual(['uptime']);
  });

  test('an overflow is not sent again: the transcript shrinks, keeping the task and the newest turn', async () => {
    const { name } = await nocturne.addDevice(`wordy-${format}`, {
      exec: (command) => ({ stdout: `${command} ${'word '.repeat(1200)}`, stderr: '', exitCode: 0 }),
    });
    let turn = 0;
    const task = await start((request) => {
      if (JSON.stringify(request.body).length > 40_000) return { overflow: true };
      return ++turn > 8
        ? { text: 'Done.' }
        : { thinking: 'Next.', calls: [ssh(name, `echo ${turn}a`), ssh(name, `echo ${turn}b`)] };
    });
    await task.until('completed');

    const sizes = task.requests.map(({ body }) => JSON.stringify(body).length);
    expect(sizes.filter((size) => size > 40_000).length).toBeLessThanOrEqual(2);
    const last = task.requests.at(-1)!;
    expect(last.messages[0]!.text).toMatch(/^Look into it.*call \d+: execute-ssh-command/s);
    expect(resultsIn(last).slice(-2)).toEqual([
      expect.stringContaining('echo 8a'),
      expect.stringContaining('echo 8b'),
    ]);
    expect((await task.run()).steps.map(({ kind }) => kind)).toContain('compaction');
  });

  test('a wrong key fails at once, naming the provider, and Temporal learns only a code', async () => {
    const task = await start(() => ({ status: 401, error: 'Incorrect API key' }));
    const { explanation, runs } = await task.until('failed');
    expect(explanation).toContain(`"${format}"`);
    expect(task.requests).toHaveLength(1);
    await expect(nocturne.temporal.workflow.getHandle(runs[0].workflowId).result()).rejects.toMatchObject({
      cause: { type: 'provider-rejected' },
    });
    expect(await historyText(nocturne.temporal, runs[0].workflowId)).not.toContain('Incorrect');
  });
});

test('Retry-After is honoured, and the run shows that it is retrying', async () => {
  const askedAt: number[] = [];
  const task = await nocturne.task(() =>
    askedAt.push(Date.now()) === 1
      ? { status: 429, error: 'Slow down', headers: { 'retry-after': '3' } }
      : { text: 'Done.' },
  );
  await eventually(async () => (await task.run()).retrying?.includes('Slow down'));
  expect((await task.until('completed')).runs[0].retrying).toBeNull();
  expect(askedAt[1]! - askedAt[0]!).toBeGreaterThanOrEqual(2900);
});

test('an outage that outlasts the wait ends the run', () =>
  nocturne.withSetting('AI.MaxOutageWait', 1, async () => {
    const task = await nocturne.task(() => ({ status: 529, error: 'Overloaded' }));
    expect((await task.until('failed')).runs[0].failure).toBe('provider-outage');
  }));

test('runs that wait for one provider hold no place, try it in turns, and are told about once', () =>
  nocturne.withSetting('AI.MaxBackgroundRuns', 2, async () => {
    const { db } = nocturne;
    const [lastMessage] = await db.column<number>`select coalesce(max(id), 0) from messages`;
    const told = () =>
      db.column`select title from messages where id > ${lastMessage} and title like '%provider anthropic%' order by id`;
    await (await nocturne.task(inTurn(), { modelSlot: 'analytical' })).until('completed');
    const toldBefore = (await told()).length;

    let down = true;
    const answeredAt: number[] = [];
    const script = () =>
      down ? { status: 503, error: 'Overloaded' } : { text: `${answeredAt.push(Date.now())}` };
    const stuck = await Promise.all(
      [1, 2, 3, 4, 5, 6].map(() => nocturne.task(script, { modelSlot: 'analytical' })),
    );
    await eventually(async () =>
      (await Promise.all(stuck.map(({ get }) => get()))).every(({ waitReason }) =>
        /provider.*Overloaded/.test(waitReason),
      ),
    );
    await (await nocturne.task(inTurn())).until('completed');

    // As if it had begun half a minute ago. The next try is then far away, so it is brought forward.
    await db.run`update provider_outages set since = since - interval '30 seconds' where provider = 'anthropic'`;
    await eventually(async () => (await told()).length > toldBefore);
    const tries = stuck.flatMap(({ requests }) => requests).length;
    down = false;
    await db.run`update provider_outages set retry_at = now()`;
    await db.run`update runs set retry_at = null`;
    await wake(db, 'run', ...(await Promise.all(stuck.map(({ runId }) => runId()))));

    await Promise.all(stuck.map((task) => task.until('completed')));
    expect(stuck.flatMap(({ requests }) => requests)).toHaveLength(tries + 6);
    expect(answeredAt.at(-1)! - answeredAt[0]!).toBeGreaterThanOrEqual(1000);
    expect((await told()).slice(toldBefore)).toEqual([
      'The model provider anthropic is not working',
      'The model provider anthropic is working again',
    ]);
  }));

test('a task that has begun waits out a spent quota', async () => {
  const quota = { status: 429, error: 'You exceeded your current quota', code: 'insufficient_quota' };
  const task = await nocturne.task(inTurn({ calls: [call('server-stats')] }, quota, { text: 'Whole.' }));
  expect((await task.until('completed')).explanation).toBe('Whole.');
});

test('a context that cannot be made to fit ends the run', async () => {
  const task = await nocturne.task(() => ({ overflow: true }));
  expect((await task.until('failed')).runs[0].failure).toBe('context-overflow');
  expect(task.requests.length).toBeLessThanOrEqual(2);
});

test.each([
  '{"name":"execute-ssh-command","arguments":{"command":"uptime"}}',
  'I will check.\n```json\n{"name": "execute-ssh-command", "parameters": {"command": "uptime"}}\n```',
  '[{"type":"function","function":{"name":"execute-ssh-command","arguments":"{}"}}]',
  '{"arguments":{"command":"uptime"},"name":"execute-ssh-command"}',
  '<tool_call>{"name":"execute-ssh-command"}</tool_call>',
])('a call written as text is no answer: %s', async (text) => {
  const task = await nocturne.task(() => ({ text }));
  expect((await task.until('failed')).explanation).toContain('cannot use tools');
  expect(task.requests).toHaveLength(2);
});

test('JSON that is no call is an answer', async () => {
  const text = 'The config is:\n```json\n{"name": "web", "args": ["--port", "80"]}\n```';
  const task = await nocturne.task(() => ({ text }));
  expect((await task.until('completed')).explanation).toBe(text);
});

test.each([{ text: '' }, { text: 'The cause is', stop: 'length' as const }])(
  'a reply like %j is pointed out once',
  async (flawed) => {
    expect((await (await nocturne.task(inTurn(flawed))).until('completed')).explanation).toBe('Done.');
    expect((await (await nocturne.task(() => flawed)).until('failed')).runs[0].failure).toBe('bad-reply');
  },
);

test('with masking on, a provider sees aliases, and devices and people see the real values', () =>
  nocturne.withSetting('Redaction.Mask', ['addresses', 'host-names'], async () => {
    const { server } = await nocturne.addHost('payroll-db');
    const task = await nocturne.task(
      (request) => {
        const [, node, address] = /On (\S+) find (\S+) /.exec(request.messages[0]!.text)!;
        return resultsIn(request).length === 0
          ? { calls: [ssh(node!, `echo ${address}`)] }
          : { text: `${node} has ${address}` };
      },
      { prompt: 'On payroll-db find 192.0.2.44 now.' },
    );
    expect((await task.until('completed')).explanation).toBe('payroll-db has 192.0.2.44');
    expect(server.executed).toEqual(['echo 192.0.2.44']);
    expect(JSON.stringify(task.requests.map(({ body }) => body))).not.toMatch(/payroll|192\.0\.2/);
  }));

test("a small model's slips are corrected where they are clear, and explained where they are not", async () => {
  const { name } = await nocturne.addHost('mail-relay');
  const calls = [
    call('execute_ssh_command', { host: name, command: 'uptime', timeoutSeconds: '30' }),
    call('alarm_list', { node: name, since: '-12h', text: null }),
    call('ssh-command', { node: name, command: 'uptime' }),
    ssh('mail-rely', 'uptime'),
  ];
  const task = await nocturne.task(replies({ calls }));
  await task.until('completed');
  expect(resultsIn(task.requests.at(-1)!)).toEqual([
    expect.stringContaining('load average'),
    expect.stringContaining('"items":[]'),
    expect.stringContaining('Did you mean execute-ssh-command?'),
    expect.stringContaining('Did you mean mail-relay?'),
  ]);
});

test('what was sent last night comes with its approver and reason, and an alarm with its end', async () => {
  const { name, id } = await nocturne.addHost();
  const change = await nocturne.task(replies({ text: 'It hangs.', calls: [ssh(name, RESTART)] }));
  await nocturne.approve(await change.approval());
  await change.until('completed');
  await nocturne.db.run`
    insert into alarms (object_id, key, severity, message, source, state, created_at, changed_at)
    values (${id}, 'night', 'major', 'Down', 'test', 'resolved', now() - interval '9 hours', now() - interval '2 hours')`;

  const periods = [{ since: '-3h' }, { until: '-10h' }];
  const calls = periods.flatMap((period) => [
    call('find-sent-changes', { node: name, ...period }),
    call('alarm-list', { node: name, state: 'all', ...period }),
  ]);
  const task = await nocturne.task(replies({ calls: [call('load-skill', { name: 'activity' })] }, { calls }));
  await task.until('completed');
  expect(resultsIn(task.requests.at(-1)!).slice(1)).toEqual([
    expect.stringContaining('"approver":"admin","reason":"It hangs."'),
    expect.stringContaining('"endedAt":"20'),
    expect.stringContaining('"items":[]'),
    expect.stringContaining('"items":[]'),
  ]);
});
