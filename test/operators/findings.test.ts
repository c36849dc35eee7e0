import { loadActor } from '../../core/access/load-actor';
import { clearAlarms } from '../../core/estate/alarms';
import { wake } from '../../core/store/outbox';
import { earlierIncidents } from '../../features/incidents';
import { EVERYTHING } from '../../temporal/names';
import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { call, finish, observe, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';
import { addOperator, iterations, promptOf, raise, removeOperatorsAfterEach } from './support';

const nocturne = useNocturne();
removeOperatorsAfterEach(nocturne);

const RESTART = 'sudo systemctl restart nginx';
const list = async (path: string) => (await nocturne.ok(nocturne.admin.get(path))).items;

describe('observations', () => {
  test('one without evidence, or with invented evidence, is refused', async () => {
    const { name } = await nocturne.addHost();
    const operator = await addOperator(
      nocturne,
      replies(
        observe({ title: 'A hunch' }),
        observe({ title: 'A tale', evidence: ['alarm:99999'] }),
        { calls: [ssh(name, 'uptime')] },
        observe({ title: 'Load is high', object: name }),
      ),
    );
    await operator.logged(1);
    const [hunch, tale] = resultsIn(operator.requests.at(-1)!);
    expect(hunch).toContain('needs evidence');
    expect(tale).toContain('No such evidence: alarm:99999');
    expect(await list('/v1/observations')).toMatchObject([
      {
        title: 'Load is high',
        object: name,
        state: 'new',
        evidence: [{ summary: `execute-ssh-command ${name} uptime` }],
      },
    ]);
  });

  test('a repeat updates the open one, which is new again only if it is worse', async () => {
    const node = await nocturne.addHost();
    const evidence = [`alarm:${(await raise(nocturne, node.id, 'Disk filling', 'minor')).id}`];
    let id = 0;
    const operator = await addOperator(
      nocturne,
      iterations(
        replies(observe({ title: 'Disk fills', object: node.name, evidence })),
        replies(observe({ title: 'DISK FILLS', object: node.name, evidence })),
        replies((request) =>
          observe({ title: 'Disk is full', severity: 'critical', repeatOf: id, evidence })(request),
        ),
      ),
    );
    await operator.logged(1);
    [{ id }] = await list('/v1/observations');
    await nocturne.ok(nocturne.admin.patch(`/v1/observations/${id}`, { state: 'acknowledged' }));
    await operator.next();
    expect(operator.prompt()).toContain(`${id} (minor, acknowledged) ${node.name}: Disk fills`);
    expect(await list('/v1/observations')).toMatchObject([{ id, repeatCount: 1, state: 'acknowledged' }]);

    await operator.next();
    expect(await list('/v1/observations')).toMatchObject([
      { id, repeatCount: 2, state: 'new', object: node.name },
    ]);
    const events = await list(`/v1/events?name=SYS_AI_OPERATOR_OBSERVATION&objectId=${node.id}`);
    expect(events.map(({ severity }) => severity)).toEqual(['critical', 'minor']);
  });

  test('a recovery ends its finding, which keeps the cause, the peak and the evidence', async () => {
    const node = await nocturne.addHost();
    const alarm = await raise(nocturne, node.id, 'Down', 'minor');
    const about = { object: node.name, evidence: [`alarm:${alarm.id}`] };
    const recovery = (fields) => observe({ object: node.name, severity: 'normal', ...fields });
    const operator = await addOperator(
      nocturne,
      replies(
        observe({ ...about, title: 'nginx is down', severity: 'critical', body: 'Out of memory' }),
        observe({ ...about, title: `The disk of ${node.name} is full`, severity: 'major' }),
        { calls: [ssh(node.name, 'uptime')] },
        recovery({ title: `${node.name} is fine` }),
        recovery({ title: 'nginx has recovered' }),
        (request) =>
          recovery({
            title: 'There is room',
            repeatOf: Number(/Recorded observation (\d+)/.exec(resultsIn(request)[1]!)![1]),
          })(request),
        observe({ ...about, title: `The disk of ${node.name} is full` }),
      ),
    );
    await operator.logged(1);
    expect(resultsIn(operator.requests.at(-1)!)[3]).toMatch(/Say with repeatOf.*nginx is down.*disk/);
    const [disk, nginx, ...others] = await list('/v1/observations');
    expect(others).toEqual([]);
    expect(disk).toMatchObject({
      severity: 'minor',
      peakSeverity: 'major',
      recoveredAt: null,
      repeatCount: 2,
    });

    await nocturne.ok(nocturne.admin.delete(`/v1/objects/${node.id}`));
    expect(await nocturne.ok(nocturne.admin.get(`/v1/observations/${nginx.id}`))).toMatchObject({
      title: 'nginx is down',
      body: 'Out of memory',
      object: node.name,
      severity: 'normal',
      peakSeverity: 'critical',
      recoveredAt: expect.any(String),
      evidence: [{ type: 'alarm', id: alarm.id }],
      history: [
        { severity: 'critical', title: 'nginx is down' },
        { severity: 'normal', title: 'nginx has recovered', evidence: [{ type: 'call' }] },
      ],
    });
  });

  test('a title that may quote a hidden node is not shown, nor put in the event', async () => {
    const [own, hidden] = [await nocturne.addHost(), await nocturne.addHost()];
    const reader = await nocturne.addUser([], { [own.id]: ['read'] });
    const title = 'Its peer has a load of 0.42';
    const operator = await addOperator(
      nocturne,
      replies({ calls: [ssh(hidden.name, 'uptime')] }, observe({ title, object: own.name })),
    );
    await operator.logged(1);
    const [observation] = await list('/v1/observations');
    expect(observation.title).toBe(title);

    const seen = async (path: string) => (await reader.get(path)).body.items;
    const number = `Observation ${observation.id}`;
    expect(await seen('/v1/observations')).toMatchObject([{ title: number, body: null, evidence: [] }]);
    expect(await seen('/v1/events?name=SYS_AI_OPERATOR_OBSERVATION')).toMatchObject([{ message: number }]);
  });

  test('a dismissal and its reason are told until an iteration succeeds, even to an operator at rest', async () => {
    const rest = finish('ok', { onlyIfChanged: true });
    const operator = await addOperator(
      nocturne,
      iterations(
        replies({ calls: [call('alarm-list')] }, observe({ title: 'Noisy port' }), rest),
        { status: 400 },
        rest,
      ),
    );
    await operator.logged(1);
    const [{ id }] = await list('/v1/observations');
    await nocturne.ok(
      nocturne.admin.patch(`/v1/observations/${id}`, { state: 'dismissed', reason: 'It is a lab port' }),
    );
    await operator.next();
    await operator.next();
    expect(operator.prompt()).toContain(
      `admin dismissed observation ${id} ("Noisy port"). Their reason: It is a lab port`,
    );
    expect(await operator.next()).toMatchObject({ reason: 'quiet' });
  });

  test("retention goes by age and by count, an operator's own limits first", async () => {
    const { db } = nocturne;
    const script = replies({ calls: [call('alarm-list')] }, (request) => ({
      calls: ['a', 'b', 'c'].flatMap((title) => observe({ title })(request).calls),
    }));
    const plain = await addOperator(nocturne, script);
    const strict = await addOperator(nocturne, script, {
      observationMaxRecords: 1,
      observationRetentionDays: 365,
    });
    await Promise.all([plain.logged(1), strict.logged(1)]);
    await db.run`update observations set last_seen_at = last_seen_at - interval '91 days' where title = 'a' or operator_id = ${strict.id}`;
    await db.run`update executions set started_at = now() - interval '91 days' where operator_id = ${plain.id}`;
    await wake(db, 'upkeep', EVERYTHING);

    await eventually(async () => (await plain.executions()).length === 0);
    const titles = async ({ id }) =>
      (await list(`/v1/observations?operatorId=${id}`)).map(({ title }) => title);
    expect([await titles(plain), await titles(strict)]).toEqual([['c', 'b'], ['c']]);
    expect(await strict.executions()).toHaveLength(1);
  });
});

describe('proposals', () => {
  const pending = () => list('/v1/approvals?state=pending');
  const followedUp = (id: number) =>
    eventually(() => nocturne.db.first`select from approvals where id = ${id} and followed_up`);

  /** The prompt of the iteration that a decision started. No time has to pass for it. */
  async function heard(operator: Awaited<ReturnType<typeof addOperator>>) {
    await eventually(async () =>
      (await operator.executions()).some(({ reason }: any) => reason === 'decision'),
    );
    return operator.prompt();
  }

  /** The follow-up task is told the operator's reason, and the tag in that picks its script. */
  async function propose(node: { name: string }, followUp = replies({}, finish('It is back up.'))) {
    const { tag, requests } = nocturne.script(followUp);
    const proposing = replies(
      { calls: [ssh(node.name, 'systemctl is-active nginx')] },
      { text: `It is down. ${tag}`, calls: [ssh(node.name, RESTART)] },
      finish('Proposed a restart.', { memento: 'second time this week' }),
    );
    const operator = await addOperator(nocturne, iterations(proposing, finish('ok')));
    expect(await operator.logged(1)).toMatchObject([{ status: 'completed' }]);
    return { operator, followUpRequests: requests, approval: (await pending())[0] };
  }

  test('the request gives the alarm, the diagnosis, the evidence and the last time, as far as each reader may see', async () => {
    const node = await nocturne.addHost();
    node.host.breakNginx();
    await raise(nocturne, node.id, 'The shop does not answer');
    const earlier = await nocturne.task(replies({ calls: [ssh(node.name, RESTART)] }, finish('Over.')));
    await nocturne.ok(
      nocturne.admin.post(`/v1/approvals/${(await earlier.approval()).id}/reject`, { reason: 'Not at noon' }),
    );
    await earlier.until('completed');
    const proposing = replies(
      { calls: [ssh(node.name, 'systemctl status nginx --no-pager')] },
      {
        text: 'nginx is not active: it failed with an exit code.\nAlarm: none',
        calls: [ssh(node.name, RESTART)],
      },
      finish('Proposed a restart.'),
    );
    await (await addOperator(nocturne, iterations(proposing, finish('ok')))).logged(1);
    const request = async (reader = nocturne.admin) =>
      (await reader.get('/v1/messages?type=approval-request')).body.items[0];
    const { body, approvalId } = await request();
    expect(body.split('\n')).toEqual([
      RESTART,
      '',
      `Alarm: The shop does not answer (major, on ${node.name})`,
      "The model's diagnosis: nginx is not active: it failed with an exit code. Alarm: none",
      expect.stringMatching(
        /^Evidence: .*(failed|killed).* \(call \d+: systemctl status nginx --no-pager\)$/,
      ),
      expect.stringMatching(/^Last time: admin rejected it at .* The reason: Not at noon$/),
      expect.stringMatching(/^Why it needs approval: /),
    ]);
    const local = await request(await nocturne.addUser(['approve'], { [node.id]: ['control'] }));
    expect(local.body).toMatch(/^(?!.*diagnosis).*Alarm: The shop.*Evidence: .*Last time: /s);
    expect(
      await nocturne.db.column`select private from messages where title like 'Task completed%'`,
    ).toContain(true);
    await nocturne.ok(nocturne.admin.post(`/v1/approvals/${approvalId}/reject`));
  });

  test("equal ones merge, the call is made once with the approver's rights, and every proposer hears", async () => {
    const node = await nocturne.addHost();
    node.host.breakNginx();
    const first = await propose(node);
    const second = await propose(node);
    expect(await pending()).toMatchObject([
      { id: first.approval.id, proposal: true, command: RESTART, requester: 'ai-operator' },
    ]);
    expect(node.server.commands).not.toContain(RESTART);
    await second.operator.next();
    expect(second.operator.prompt()).toMatch(new RegExp(`still wait[\\s\\S]*approval ${first.approval.id}:`));

    const reader = await nocturne.addUser(['approve', 'use-assistant'], { 1: ['read'] });
    expect((await reader.post(`/v1/approvals/${first.approval.id}/approve`)).status).toBe(403);
    const approver = await nocturne.addUser(['approve', 'use-assistant'], { 1: ['control'] });
    await nocturne.approve(first.approval, approver);
    await eventually(async () => (await approver.get('/v1/tasks?state=completed')).body.items[0]);
    await wake(nocturne.db, 'approval', first.approval.id);

    expect(promptOf(first.followUpRequests[0]!)).toMatch(
      /It is down[\s\S]*second time this week[\s\S]*is-active nginx/,
    );
    expect(await list(`/v1/audit?class=write&objectId=${node.id}&user=${approver.name}`)).toMatchObject([
      { command: RESTART, approval: 'approved', approver: approver.name, result: 'done' },
    ]);
    for (const { operator } of [first, second]) {
      const prompt = await heard(operator);
      expect(prompt).toContain(`It was approved by ${approver.name}`);
      expect(prompt).toContain('The call: done. Its follow-up task: completed. It is back up.');
    }
    expect(node.server.commands.filter((command) => command === RESTART)).toHaveLength(1);
    expect((await approver.get('/v1/tasks')).body.items).toHaveLength(1);
  });

  test("the operator hears that the call was made, though the follow-up's model failed", async () => {
    const { operator, approval } = await propose(await nocturne.addHost(), () => ({ status: 400 }));
    await nocturne.approve(approval);
    const task = await eventually(async () => (await list('/v1/tasks?state=failed'))[0]);
    expect(task.explanation).toMatch(/^A command was sent, so do not run it again/);
    expect((await list('/v1/messages'))[0].title).toMatch(
      /^The command ran, but the check afterwards failed: /,
    );
    expect(await heard(operator)).toContain('The call: done. Its follow-up task: failed.');
  });

  test('an approval does not cover a node whose address has changed since', async () => {
    const [node, other] = [await nocturne.addHost(), await nocturne.addHost()];
    const { operator, approval } = await propose(node);
    await nocturne.db
      .run`update objects set ssh = ssh || ${JSON.stringify({ port: other.server.port })} where id = ${node.id}`;
    await nocturne.approve(approval);
    const task = await eventually(async () => (await list('/v1/tasks?state=waiting'))[0]);
    await nocturne.ok(nocturne.admin.post(`/v1/tasks/${task.id}/cancel`));
    expect(await heard(operator)).toContain('The call: skipped. Its follow-up task: cancelled.');
    expect([...node.server.commands, ...other.server.commands]).not.toContain(RESTART);
  });

  test('those of one reply have their own reasons, run in order once all are approved, and end up in one timeline', async () => {
    const node = await nocturne.addHost();
    const alarm = await raise(nocturne, node.id, `nginx is down on ${node.name}`);
    const { tag } = nocturne.script(replies({}, finish('It answers again.')));
    const step = (command: string, rationale: string) =>
      call('execute-ssh-command', { node: node.name, command, rationale });
    const proposing = replies(
      { calls: [ssh(node.name, 'systemctl is-active nginx')] },
      observe({ title: 'A stale file stops nginx', severity: 'major', object: node.name }),
      {
        calls: [
          step('echo edited > /tmp/file', `The file is stale. ${tag}`),
          step(RESTART, 'It must read the file.'),
        ],
      },
      finish('Proposed a cure.'),
    );
    const operator = await addOperator(nocturne, iterations(proposing, finish('ok')));
    await operator.logged(1);
    const [restart, edit] = await pending();
    expect(await list(`/v1/approvals/${restart.id}/group`)).toMatchObject([
      {
        id: edit.id,
        rationale: expect.stringMatching(/^The file is stale/),
        groupIds: [edit.id, restart.id],
      },
      { command: RESTART, rationale: 'It must read the file.', alarmIds: [alarm.id] },
    ]);
    const outcome = async () => (await nocturne.admin.call('get-approval', { id: restart.id })).outcome;

    await nocturne.approve(restart);
    expect(await outcome()).toMatchObject({ state: 'waiting' });
    await nocturne.approve(edit);
    await heard(operator);
    expect(node.server.commands.filter((sent) => /edited|restart/.test(sent))).toEqual([
      'echo edited > /tmp/file',
      RESTART,
    ]);
    expect(await outcome()).toMatchObject({
      state: 'unverified',
      summary: `It ran, but alarm ${alarm.id} is still active.`,
    });

    // A reader of the approval may not be allowed to see an alarm that is not on its nodes.
    const moveAlarm = (to: number) =>
      nocturne.db.run`update alarms set object_id = ${to} where id = ${alarm.id}`;
    await moveAlarm(1);
    expect((await outcome())?.summary).toBe('It ran, but an alarm that it was meant to fix is still active.');
    await moveAlarm(node.id);

    await clearAlarms(nocturne.db, [alarm.key]);
    expect(await outcome()).toMatchObject({ state: 'verified' });
    const incident = await eventually(
      async () => (await list(`/v1/incidents?state=resolved&approvalId=${edit.id}`))[0],
    );
    const kindsFor = async (client: typeof nocturne.admin) =>
      (await client.call('get-incident-timeline', { id: incident.id })).entries.filter(
        ({ kind }) => !/handling|changed/.test(kind),
      );
    expect((await kindsFor(nocturne.admin)).map(({ kind }) => kind).join(' ')).toBe(
      'alarm diagnosis proposal proposal decision decision result result check recovery',
    );
    const { markdown } = await nocturne.admin.call('export-incident', { id: incident.id });
    expect(markdown).toMatch(
      /## Diagnosis\n\n### A stale file.*## What was done.*restart nginx.*cleared afterwards/s,
    );

    const local = await kindsFor(await nocturne.addUser([], { [node.id]: ['read'] }));
    expect(local.map(({ kind }) => kind).join(' ')).toBe('alarm diagnosis result result check recovery');
    expect(JSON.stringify(local)).not.toMatch(/stale|answers again/);
    const admin = (await loadActor(nocturne.db, (await list('/v1/users?username=admin'))[0].id))!;
    expect(await earlierIncidents(nocturne.db, admin, [node.id])).toMatchObject([
      {
        id: incident.id,
        fixes: [{}, { action: RESTART, approver: 'admin', outcome: { state: 'verified' } }],
      },
    ]);
  });

  test('a rejected group comes back only with a new alarm, and then says that it was rejected', async () => {
    const node = await nocturne.addHost();
    const proposing = replies(
      { calls: [ssh(node.name, 'echo edited > /tmp/file'), ssh(node.name, RESTART)] },
      finish('ok'),
    );
    const operator = await addOperator(nocturne, proposing);
    await operator.logged(1);
    await nocturne.admin.call('reject-call', { id: (await pending())[0].id, reason: 'Not during the sale' });
    await heard(operator);
    expect(await pending()).toEqual([]);
    expect(resultsIn(operator.requests.at(-1)!)[0]).toMatch(
      /Not proposed again: admin rejected.*Not during the sale/,
    );

    await raise(nocturne, node.id, `${node.name} is slow`, 'minor');
    await nocturne.admin.call('run-operator', { id: operator.id });
    expect((await operator.logged(3))[2].reason).toBe('user');
    expect((await pending())[0].warnings).toEqual([
      expect.stringMatching(/admin rejected this before.*Not during the sale/),
    ]);

    await nocturne.admin.call('delete-object', { object: node.id });
    expect(await pending()).toEqual([]);
    await operator.edit({ enabled: false });
    expect((await nocturne.admin.post(`${operator.path}/run`)).status).toBe(409);
  });

  test('an approved command that could not be sent says so, and its task is no success', async () => {
    const node = await nocturne.addHost();
    await nocturne.admin.call('update-object', {
      object: node.id,
      ssh: { username: 'ops', password: 'wrong-password' },
    });
    const { operator, approval } = await propose(node);
    await nocturne.approve(approval);
    expect(await heard(operator)).toContain('It was not sent.');
    expect(await nocturne.admin.call('get-approval', { id: approval.id })).toMatchObject({
      outcome: { state: 'not-sent', summary: expect.stringMatching(/credential of ops was refused/) },
      evidence: [{ status: 'error' }],
    });
    expect((await list('/v1/tasks'))[0]).toMatchObject({ state: 'failed' });
    expect((await list('/v1/messages'))[0].title).toMatch(/^Nothing was sent: /);
  });

  test('a task that waits for approval goes on when its node is deleted', async () => {
    const node = await nocturne.addHost();
    const task = await nocturne.task(replies({ calls: [ssh(node.name, RESTART)] }, finish('It is gone.')));
    const { id } = await task.approval();
    await nocturne.admin.call('delete-object', { object: node.id });
    await task.until('completed');
    expect(await nocturne.admin.call('get-approval', { id })).toMatchObject({
      state: 'withdrawn',
      decisionReason: 'Its node was deleted',
    });
  });

  const FATES: Record<string, (approvalId: number, alarmKey: string) => Promise<unknown>> = {
    'rejected by admin: Not during the sale': (id) =>
      nocturne.admin.post(`/v1/approvals/${id}/reject`, { reason: 'Not during the sale' }),
    'withdrawn: The alarm behind it has cleared': (_, key) => clearAlarms(nocturne.db, [key]),
    async expired(id) {
      await nocturne.db.run`update approvals set expires_at = now() where id = ${id}`;
      await wake(nocturne.db, 'approval', id);
    },
  };

  test.each(Object.keys(FATES))('the operator hears that it was %s', async (fate) => {
    const node = await nocturne.addHost();
    const { key } = await raise(nocturne, node.id, `nginx is down on ${node.name}`);
    const { operator, approval } = await propose(node);
    await FATES[fate]!(approval.id, key);
    await followedUp(approval.id);
    if (fate.startsWith('rejected')) await heard(operator);
    else await operator.next();
    expect(operator.prompt()).toContain(`It was ${fate}`);
    expect((await nocturne.admin.post(`/v1/approvals/${approval.id}/approve`)).status).toBe(409);
    expect(node.server.commands).not.toContain(RESTART);
  });

  test("an operator does not hear of a later, equal proposal of another's", async () => {
    const node = await nocturne.addHost();
    const proposers = [];
    for (const reason of ['first no', 'second no']) {
      const { operator, approval } = await nocturne.withSetting('AIOperator.RejectionHoldSeconds', 0, () =>
        propose(node),
      );
      await nocturne.ok(nocturne.admin.post(`/v1/approvals/${approval.id}/reject`, { reason }));
      await heard(operator);
      proposers.push(operator);
    }
    await proposers[0]!.next();
    expect(proposers.map((operator) => operator.prompt().match(/\w+ no\b/g))).toEqual([null, ['second no']]);
  });
});

describe('asking about past work', () => {
  async function ask(calls: ReturnType<typeof call>[], user = nocturne.admin) {
    const loading = { calls: [call('load-skill', { name: 'activity' })] };
    const chat = await openChat(nocturne, replies(loading, { calls }, { text: 'So it was.' }), {}, user);
    const turn = await chat.say();
    return { turn, results: resultsIn(chat.requests.at(-1)!).slice(1) };
  }

  test('a chat reads what an operator found and proposed, and what was then sent, but no chat', async () => {
    const { name } = await nocturne.addHost();
    const operator = await addOperator(
      nocturne,
      replies(
        { calls: [ssh(name, 'uptime')] },
        observe({ title: 'nginx is stuck', body: 'Since noon', object: name }),
        { text: 'It needs a restart.', calls: [ssh(name, RESTART)] },
        finish('Proposed a restart.'),
      ),
    );
    const [{ runId }] = await operator.logged(1);
    const [[observation], [approval]] = [
      await list('/v1/observations'),
      await list(`/v1/approvals?runId=${runId}`),
    ];
    await nocturne.approve(approval);
    await eventually(async () =>
      (await list('/v1/ledger?state=done')).some(({ nodeName }) => nodeName === name),
    );

    const words = await ask([
      call('find-observations', { object: name }),
      call('get-observation-details', { id: observation.id }),
      call('find-runs', { kind: 'operator', subjectId: operator.id }),
      call('get-run-details', { id: runId }),
      call('get-approval-details', { id: approval.id }),
      call('get-ai-provider-stats'),
      call('get-session-info'),
    ]);
    expect(words.results).toEqual(
      [
        /nginx is stuck/,
        /Since noon/,
        /"assessment":"evidenced","explanation":"Proposed a restart/,
        /uptime.*load average/,
        /It needs a restart/,
        /"providers":\[\{"name".*"byModel":\[\{/,
        /"interactive":true,"user":"admin".*after a person's approval.*"version":"\d/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
    expect(words.turn.assessment).toBe('unknown');

    const records = await ask([
      call('find-approvals', { runId }),
      call('find-sent-changes', { node: name }),
      call('get-run-details', { id: words.turn.id }),
    ]);
    expect(records.results).toEqual(
      [/"approved".*"decider":"admin"/, /restart nginx","state":"done"/, /status="error"/].map((pattern) =>
        expect.stringMatching(pattern),
      ),
    );
  });

  test("a user's own run is not read back once they have lost sight of what it saw", async () => {
    const { id, name } = await nocturne.addHost();
    const user = await nocturne.addUser(['use-assistant'], { [id]: ['read'] });
    await (await nocturne.task(replies(finish(`${name} is full.`)), {}, user)).until('completed');
    expect((await ask([call('find-runs')], user)).results[0]).toContain(name);
    await nocturne.db.run`delete from grants where principal_id = ${user.id}`;
    expect((await ask([call('find-runs')], user)).results[0]).toContain('"items":[]');
  });
});
