import { cliFor } from '../cli/spawn';
import { describeInBrowser, expectAccessible, useBrowser } from '../support/browser';
import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { createRouterLab, whyNoRouters } from '../support/frr';
import { call, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';
import { ADD_NTP, changeTools, contains, NEVER_TRUE, NTP } from './support';

const nocturne = useNocturne();
const { addRouter, follow, draft, approved } = changeTools(nocturne);

const CUT_OFF = {
  ios: {
    commands: ['line vty 0 4', 'transport input none'],
    rollback: ['line vty 0 4', 'transport input ssh'],
  },
  junos: { commands: ['delete system services ssh'], rollback: ['set system services ssh'] },
};
const ALIVE = { postChecks: [{ command: 'show version', expect: 'succeeds' }] };
const inSeconds = (seconds: number) => new Date(Date.now() + seconds * 1000).toISOString();
const alarmsOn = async ({ id }) => (await nocturne.ok(nocturne.admin.get(`/v1/alarms?scope=${id}`))).items;

describe('a change that works', () => {
  test('on IOS it is approved as a whole, then armed, applied, confirmed and saved', async () => {
    const router = await addRouter('ios');
    const postChecks = [...ADD_NTP.ios.postChecks, { command: 'show ip bgp summary', expect: 'unchanged' }];
    const change = await draft([router], {
      ...ADD_NTP.ios,
      postChecks,
      preChecks: [contains('show version', 'IOS')],
    });
    await change.submit();
    const approval = await change.approval();
    for (const part of [
      'revert timer 5',
      `    ntp server ${NTP}`,
      `no ntp server ${NTP}`,
      'write memory',
      'contains "IOS"',
    ])
      expect(approval.command).toContain(part);
    expect(router.received).toEqual([]);

    await nocturne.approve(approval);
    const { state, taskId } = await change.ended();
    expect(state).toBe('completed');
    expect(await change.sent(router)).toEqual(['arm done', 'apply done', 'confirm done', 'save done']);
    expect([router.state.saved.ntpServers.at(-1), router.state.timer]).toEqual([NTP, undefined]);
    expect((await change.record(router)).diff.match(/^[+-]\w.*/gm)).toEqual([`+ntp server ${NTP}`]);
    await eventually(
      async () => (await nocturne.admin.get(`/v1/tasks/${taskId}`)).body.state === 'completed',
    );

    expect((await nocturne.admin.call('get-approval', { id: approval.id })).outcome?.state).toBe('verified');

    const { markdown } = await nocturne.ok(nocturne.admin.get(`${change.path}/export`));
    expect(markdown).toMatch(/approved by admin.*## Apply.*Passed: show ntp.*```diff/s);
    const history = await nocturne.temporal.workflow.getHandle(`change-${change.id}`).fetchHistory();
    const summaries = history.events!.flatMap(
      ({ userMetadata }) => userMetadata?.summary?.data?.toString() ?? [],
    );
    expect(summaries).toContain(`"Post-checks on ${router.name}"`);
    expect((await nocturne.admin.post(`${change.path}/submit`)).status).toBe(409);
  });

  test('a model drafts one for JunOS, and is asked even under Go Nuts', async () => {
    const router = await addRouter('junos');
    await nocturne.ok(nocturne.admin.put('/v1/configuration-mode', { minutes: 5 }));
    const { tag, requests } = nocturne.script(
      replies(
        { calls: [call('load-skill', { name: 'changes' })] },
        { calls: [call('create-change', { title: 'NTP', nodes: [router.name], ...ADD_NTP.junos })] },
        (request) => ({
          calls: [call('submit-change', { id: Number(/"id":(\d+)/.exec(resultsIn(request)[1]!)![1]) })],
        }),
      ),
    );
    const chat = await nocturne.ok(nocturne.admin.post('/v1/chats', { permission: 'go-nuts' }));
    await nocturne.ok(nocturne.admin.post(`/v1/chats/${chat.id}/messages`, { message: tag }));
    const listed = () =>
      nocturne.ok(nocturne.admin.get(`/v1/changes?nodeId=${router.id}&state=awaiting-approval`));
    const change = follow((await eventually(async () => (await listed()).items[0])).id);
    await nocturne.approve(await change.approval());

    expect(resultsIn(await eventually(() => requests[3]))[2]).toContain(`done (1 node): ${router.name}`);
    expect(await change.sent(router)).toEqual(['apply done', 'confirm done']);
    expect([router.state.running.ntpServers.at(-1), router.state.timer]).toEqual([NTP, undefined]);
  });
});

describe('a change that goes wrong', () => {
  test.concurrent('a chat whose change was rolled back is not only called completed', async () => {
    const router = await addRouter('ios');
    const plan = { title: 'NTP', nodes: [router.name], ...ADD_NTP.ios, ...NEVER_TRUE };
    const { id } = await nocturne.ok(nocturne.admin.post('/v1/changes', plan));
    const { tag } = nocturne.script(
      replies(
        { calls: [call('load-skill', { name: 'changes' })] },
        { calls: [call('submit-change', { id })] },
      ),
    );
    const chat = await nocturne.ok(nocturne.admin.post('/v1/chats', {}));
    await nocturne.ok(nocturne.admin.post(`/v1/chats/${chat.id}/messages`, { message: tag }));
    const approval = await follow(id).approval();
    await nocturne.approve(approval);

    const run = () => nocturne.admin.call('get-run', { id: approval.runId });
    await eventually(async () => (await run()).state === 'completed');
    expect((await run()).remark).toBe('rolled-back');
  });

  test.concurrent.each(['ios', 'junos'] as const)(
    'on %s a failed post-check undoes it at once',
    async (platform) => {
      const router = await addRouter(platform);
      const change = await approved([router], { ...ADD_NTP[platform], ...NEVER_TRUE });
      expect(await change.ended()).toMatchObject({ state: 'failed', nodes: [{ state: 'rolled-back' }] });
      expect((await change.sent(router)).slice(-2)).toEqual(['apply done', 'rollback done']);
      expect([router.state.running, router.state.timer]).toEqual([router.original, undefined]);
      const { taskId, approval } = await change.ended();
      expect((await nocturne.admin.call('get-approval', { id: approval.id })).outcome?.state).toBe(
        'rolled-back',
      );
      await eventually(
        async () => (await nocturne.admin.call('get-task', { id: taskId })).state === 'failed',
      );
      const { runs } = await nocturne.admin.call('get-task', { id: taskId });
      expect(runs).toMatchObject([{ state: 'failed' }]);
    },
  );

  test.concurrent.each(['ios', 'junos'] as const)(
    'on %s one that shuts out new logins undoes itself',
    async (platform) => {
      const router = await addRouter(platform);
      const change = await approved([router], { ...CUT_OFF[platform], ...ALIVE });
      // The session that applied it is still open, and must not pass for proof of access.
      await change.until(({ nodes }) => nodes[0].problem);
      router.state.timer!.fire();
      const [node] = (await change.ended()).nodes;
      expect(node).toMatchObject({
        state: 'rolled-back',
        problem: expect.stringContaining('new connection'),
      });
      expect(router.state.running).toEqual(router.original);
      expect(await change.sent(router)).not.toContain('confirm done');
    },
  );

  test.concurrent('one that takes down the way in undoes itself, and its lost result is settled', async () => {
    const router = await addRouter('ios', { reachedThrough: 'GigabitEthernet0/1' });
    const plan = {
      commands: ['interface Gi0/1', 'shutdown'],
      rollback: ['interface Gi0/1', 'no shutdown'],
      ...ALIVE,
    };
    const change = await approved([router], plan);
    await change.until(({ nodes }) => nodes[0].state === 'inspect');
    router.state.timer!.fire();
    expect((await change.ended()).nodes[0].state).toBe('rolled-back');
    expect(await change.sent(router)).toEqual(['arm done', 'apply failed']);
    expect([router.state.running, router.times('shutdown')]).toEqual([router.original, 1]);
  });

  test.concurrent('waves stop at a failure, and what was confirmed stays', async () => {
    const routers = [await addRouter('ios'), await addRouter('ios'), await addRouter('ios')];
    routers[1]!.state.running.bgpNeighbor.shutdown = true;
    const postChecks = [{ command: 'show ip bgp summary', expect: 'not-contains', value: 'Idle' }];
    const { nodes } = await (await approved(routers, { ...ADD_NTP.ios, postChecks, waves: [1] })).ended();
    expect(nodes.map(({ state }) => state)).toEqual(['done', 'rolled-back', 'skipped']);
    expect(routers.map(({ state }) => state.running.ntpServers.includes(NTP))).toEqual([true, false, false]);
    expect(routers[2]!.received).toEqual([]);
  });

  test.concurrent("saving stops at someone else's unsaved edits, and the node is flagged", async () => {
    const router = await addRouter('ios');
    router.state.running.interfaces['GigabitEthernet0/3']!.description = 'an experiment';
    const { state, nodes } = await (await approved([router], ADD_NTP.ios)).ended();
    expect([state, nodes[0].unsaved, router.times('write memory')]).toEqual(['completed', true, 0]);
    expect(await alarmsOn(router)).toMatchObject([{ message: expect.stringContaining('unsaved edits') }]);
  });

  test.concurrent.each([
    ['a pre-check fails', {}, { preChecks: NEVER_TRUE.postChecks }, 'A pre-check failed'],
    ['the timer cannot start', { noArchive: true }, {}, 'needs an `archive` path'],
  ])('nothing is applied when %s', async (_, options, plan, problem) => {
    const router = await addRouter('ios', options);
    const { nodes } = await (await approved([router], { ...ADD_NTP.ios, ...plan })).ended();
    expect(nodes).toMatchObject([{ state: 'untouched', problem: expect.stringContaining(problem) }]);
    expect(router.times(`ntp server ${NTP}`)).toBe(0);
  });

  test.concurrent('a rollback that does not restore the configuration calls for a person', async () => {
    const router = await addRouter('eos');
    const change = await approved([router], {
      ...ADD_NTP.ios,
      ...NEVER_TRUE,
      rollback: ['no ntp server 192.0.2.1'],
    });
    expect((await change.ended()).state).toBe('needs-attention');
    expect((await change.record(router)).leftover).toContain(`+ntp server ${NTP}`);
    expect(await alarmsOn(router)).toMatchObject([{ severity: 'critical' }]);
  });

  test.concurrent.each([
    ['drop-after', 'revert timer', 'untouched', ['arm done', 'rollback done']],
    ['drop-after', `ntp server ${NTP}`, 'rolled-back', ['arm done', 'apply done', 'rollback done']],
    [
      'drop-before',
      'configure confirm',
      'rolled-back',
      ['arm done', 'apply done', 'confirm failed', 'rollback done'],
    ],
    ['drop-after', 'configure confirm', 'done', ['arm done', 'apply done', 'confirm done', 'save done']],
    ['drop-after', 'write memory', 'done', ['arm done', 'apply done', 'confirm done', 'save done']],
  ] as const)('%s "%s": the node is read, and nothing is sent twice', async (kind, match, state, sent) => {
    const router = await addRouter('ios');
    router.server.inject({ kind, match });
    const change = await approved([router], ADD_NTP.ios);
    expect((await change.ended()).nodes).toMatchObject([{ state, unsaved: false }]);
    expect(await change.sent(router)).toEqual(sent);
    expect(router.server.commands.filter((line) => line.includes(match))).toHaveLength(1);
    expect(router.state.running.ntpServers.includes(NTP)).toBe(state === 'done');
  });
});

describe('a change with steps', () => {
  async function bothEnds(second: 'ios' | 'eos' = 'eos') {
    const routers = [await addRouter('junos'), await addRouter(second)];
    const steps = routers.map(({ name }, index) => {
      const { commands, rollback } = ADD_NTP[index === 0 ? 'junos' : 'ios'];
      return { nodes: [name], commands, rollback };
    });
    const postChecks = [{ node: routers[1]!.name, ...ADD_NTP.ios.postChecks[0] }];
    const phases = async ({ id }) =>
      (
        await nocturne.db.all<{ nodeId: number; phase: string }>`
          select node_id, phase from ledger where call_id = (select call_id from changes where id = ${id}) order by id`
      ).map(({ nodeId, phase }) => `${phase} ${routers.findIndex((router) => router.id === nodeId) + 1}`);
    const expectAsBefore = () => {
      for (const { state, original } of routers)
        expect([state.running, state.timer]).toEqual([original, undefined]);
    };
    return { routers, plan: { steps, postChecks }, phases, expectAsBefore };
  }

  test.concurrent('applies them in order, and confirms only after the last', async () => {
    const { plan, phases } = await bothEnds();
    const change = await approved([], plan);
    expect((await change.ended()).state).toBe('completed');
    expect(await phases(change)).toEqual(['apply 1', 'apply 2', 'confirm 1', 'save 2']);
  });

  test.concurrent('a check on a third node rolls all back, the last first', async () => {
    const { routers, plan, phases, expectAsBefore } = await bothEnds();
    const third = await addRouter('ios');
    const change = await approved([], { ...plan, postChecks: [{ ...plan.postChecks[0], node: third.name }] });
    const { nodes, stopReason, taskId } = await change.ended();
    expect(nodes).toMatchObject([
      { state: 'rolled-back' },
      { state: 'rolled-back', problem: expect.stringContaining(`On ${third.name}: show ntp`) },
    ]);
    expect(stopReason).toBe(`It failed on ${routers[1]!.name}.`);
    expect(await phases(change)).toEqual(['apply 1', 'apply 2', 'rollback 2', 'rollback 1']);
    expectAsBefore();
    const task = () => nocturne.ok(nocturne.admin.get(`/v1/tasks/${taskId}`));
    await eventually(async () => (await task()).state === 'failed');
    expect(JSON.stringify(await task())).toContain(`"Change ${change.id} failed: Add`);
  });

  test.concurrent('a step that is already confirmed is undone when another cannot be', async () => {
    const { routers, plan, expectAsBefore } = await bothEnds('ios');
    routers[1]!.server.inject({ kind: 'drop-before', match: 'configure confirm' });
    const change = await approved([], plan);
    expect((await change.ended()).nodes).toMatchObject([{ state: 'rolled-back' }, { state: 'rolled-back' }]);
    expect(await change.sent(routers[0]!)).toEqual(['apply done', 'confirm done', 'rollback done']);
    expectAsBefore();
  });

  test.concurrent('a node that is cut off does not hold up the rollback of the others', async () => {
    const { routers, plan, expectAsBefore } = await bothEnds('ios');
    const change = await approved([], {
      ...plan,
      steps: [plan.steps[0], { ...plan.steps[1], ...CUT_OFF.ios }],
    });
    await change.until(({ nodes }) => nodes[0].state === 'rolled-back');
    routers[1]!.state.timer?.fire();
    expect((await change.ended()).state).toBe('failed');
    expectAsBefore();
  });

  test.concurrent('nothing is sent unless all pre-checks pass, and each node that failed is named', async () => {
    const { routers, plan, phases } = await bothEnds();
    const change = await approved([], { ...plan, preChecks: NEVER_TRUE.postChecks });
    expect((await change.ended()).stopReason).toBe(`It failed on ${routers[0]!.name}, ${routers[1]!.name}.`);
    expect(await phases(change)).toEqual([]);
  });
});

describe('while the post-checks run', () => {
  async function heldAtPostChecks(platform: 'ios' | 'junos' | 'eos', client = nocturne.admin, given?) {
    const router = given ?? (await addRouter(platform));
    const postChecks = [{ command: 'show bgp summary', expect: 'succeeds' }];
    const release = router.server.inject({ kind: 'hang', match: 'show bgp summary' });
    const change = await approved(
      [router],
      { ...ADD_NTP[platform === 'junos' ? platform : 'ios'], postChecks },
      client,
    );
    await eventually(() => router.times('show bgp summary'));
    return { router, change, release };
  }

  test.concurrent('other writes are refused, and another change waits its turn', async () => {
    const { router, change, release } = await heldAtPostChecks('ios');
    const second = await approved([router], {
      commands: ['hostname x'],
      rollback: ['hostname y'],
      ...ALIVE,
      preChecks: ADD_NTP.ios.postChecks,
    });
    const task = await nocturne.task(replies({ calls: [ssh(router.name, 'write memory')] }));
    await nocturne.approve(await task.approval());
    await task.until('completed');
    expect(resultsIn(task.requests[1]!)[0]).toContain(`locked by change ${change.id}`);
    expect((await second.get()).nodes[0].state).toBe('waiting');
    release();
    expect([(await change.ended()).state, (await second.ended()).state]).toEqual(['completed', 'completed']);
  });

  test.concurrent('cancelling its task rolls it back', async () => {
    const { router, change, release } = await heldAtPostChecks('ios');
    await nocturne.ok(nocturne.admin.post(`/v1/tasks/${(await change.get()).taskId}/cancel`));
    release();
    expect(await change.ended()).toMatchObject({ state: 'cancelled', nodes: [{ state: 'rolled-back' }] });
    expect(router.state.running).toEqual(router.original);
  });

  test.concurrent('a requester who loses their rights still gets the rollback', async () => {
    const given = await addRouter('eos');
    const requester = await nocturne.addUser(['use-assistant'], { [given.id]: ['control'] });
    const { router, change, release } = await heldAtPostChecks('eos', requester, given);
    await nocturne.ok(nocturne.admin.delete(`/v1/objects/${router.id}/grants/${requester.id}`));
    release();
    expect((await change.ended()).nodes[0].state).toBe('rolled-back');
    expect(router.state.running).toEqual(router.original);
    expect((await requester.get(change.path)).status).toBe(404);
  });

  test.concurrent('past the deadline, JunOS is sent neither a confirmation nor an undo', async () => {
    const { router, change, release } = await heldAtPostChecks('junos');
    await nocturne.db.run`update change_nodes set deadline = now() where change_id = ${change.id}`;
    release();
    await change.until(({ nodes }) => nodes[0].state === 'inspect');
    const readings = router.times('show system commit');
    await eventually(() => router.times('show system commit') > readings);
    router.state.timer!.fire();
    expect((await change.ended()).nodes[0].note).toContain("The device's timer undid it");
    expect(await change.sent(router)).toEqual(['apply done']);
  });
});

describe('a window', () => {
  test.concurrent('its approval outlasts the usual 15 minutes and a freeze that ends before it', async () => {
    const router = await addRouter('ios');
    const from = inSeconds(8);
    const freezes = [{ name: 'Business hours', from: inSeconds(-60), until: from }];
    await nocturne.ok(nocturne.admin.put(`/v1/objects/${router.id}/change-policy`, { freezes }));
    const change = await approved([router], { ...ADD_NTP.ios, window: { from, until: inSeconds(600) } });
    await nocturne.db.run`
      update approvals set decided_at = now() - interval '5 hours' where id = ${(await change.get()).approval.id}`;
    expect((await change.ended()).state).toBe('completed');
    expect((await change.record(router)).sent[0].sentAt >= from).toBe(true);
  });

  test.concurrent('once it is missed, a person is asked again', async () => {
    const router = await addRouter('ios');
    const [from, until] = [inSeconds(6), inSeconds(7)];
    const change = await draft([router], { ...ADD_NTP.ios, window: { from, until } });
    // Another change has the node for as long as the window lasts.
    await change.submit();
    const first = await change.approval();
    await nocturne.db.run`
      insert into node_locks select ${router.id}, min(id), 'another change' from calls where id <> ${first.callId}`;
    await nocturne.approve(first);
    const again = first.command.includes('WINDOW ENDED') ? first : await change.approval();
    expect([again.command, router.received]).toEqual([expect.stringContaining('ITS WINDOW ENDED'), []]);
    await nocturne.db.run`delete from node_locks where node_id = ${router.id}`;
    if (again !== first) await nocturne.approve(again);
    expect((await change.ended()).state).toBe('completed');
  });
});

describe('a change that a chat submitted', () => {
  async function submittedInChat(plan: object) {
    const router = await addRouter('ios');
    const change = await draft([router], { ...ADD_NTP.ios, ...plan });
    const reads = Array.from({ length: 12 }, () => call('alarm-list'));
    const chat = await openChat(
      nocturne,
      replies(
        { calls: [call('load-skill', { name: 'changes' }), ...reads] },
        { calls: [call('submit-change', { id: change.id })] },
      ),
    );
    const turn = await chat.send();
    const [approval] = await turn.approvals();
    return { router, change, chat, turn, approval };
  }

  test.concurrent('is shown plainly, waits for its window without the chat, and outlives it', async () => {
    const window = { from: inSeconds(3600), until: inSeconds(7200) };
    const { change, chat, turn, approval } = await submittedInChat({ window });
    const shown = await cliFor(nocturne).ok('approval', 'show', String(approval.id));
    expect(shown).toMatch(/\d+\| +show ntp associations → contains/);
    expect(shown).not.toMatch(/WARNING|\\n/);
    expect(new Set(shown.match(/call \d+: alarm-list/g)).size).toBe(12);

    await nocturne.approve(approval);
    expect((await turn.ended()).state).toBe('completed');
    expect(resultsIn(chat.requests.at(-1)!).at(-1)).toContain(`starts by itself at ${window.from}`);
    expect((await chat.say()).state).toBe('completed');
    await nocturne.ok(nocturne.admin.delete(`/v1/chats/${chat.id}`));
    expect(await change.get()).toMatchObject({ state: 'scheduled', approval: { state: 'approved' } });
    await nocturne.ok(nocturne.admin.post(`${change.path}/cancel`));
    expect((await change.ended()).state).toBe('cancelled');
  });

  test.concurrent('goes on when the chat is stopped, and the transcript says so', async () => {
    const { router, change, chat, turn, approval } = await submittedInChat({});
    await nocturne.db.run`
      insert into node_locks select ${router.id}, min(id), 'another change' from calls where id <> ${approval.callId}`;
    await nocturne.approve(approval);
    await eventually(async () => (await change.get()).taskId);
    await nocturne.ok(nocturne.admin.post(`/v1/chats/${chat.id}/stop`));
    await nocturne.db.run`delete from node_locks where node_id = ${router.id}`;

    const { state, taskId } = await change.ended();
    expect([state, router.times(`ntp server ${NTP}`)]).toEqual(['completed', 1]);
    expect((await turn.ended()).steps.at(-1).calls).toMatchObject([
      { status: 'scheduled', result: expect.stringContaining('goes on by itself') },
    ]);
    await eventually(
      async () => (await nocturne.admin.get(`/v1/tasks/${taskId}`)).body.state === 'completed',
    );
  });
});

test('the command line drafts from YAML, and follows a change on Linux to its rollback', async () => {
  const cli = cliFor(nocturne);
  const { name, server } = await nocturne.addHost();
  const file = [
    'title: Mark the host',
    `nodes: [${name}]`,
    'preChecks: [{ command: uptime, expect: succeeds }]',
    'commands: |',
    '  sudo systemctl restart nginx',
    'postChecks: [{ command: uptime, expect: contains, value: 17.10 }]',
    'rollback: [sudo systemctl start nginx]',
    'settleSeconds: 0',
  ];
  const { id } = JSON.parse((await cli.run(['change', 'create', '-', '--json'], file.join('\r\n'))).out);
  const following = cli.start(['change', 'submit', String(id), '--follow']);
  await nocturne.approve(await follow(id).approval());
  const { code, out } = await following.ended;
  expect([code, out]).toEqual([1, expect.stringMatching(/contains "17\.10".*the pre-checks pass again/)]);
  expect(server.executed.filter((line) => line.includes('nginx'))).toHaveLength(2);
  expect(await cli.ok('change', 'show', String(id), name)).toContain('apply (done), rollback (done)');
});

test.each([
  ['eos', ADD_NTP.ios, /configure session nocturne-ID\n.*commit timer 00:05:00/s],
  ['vrp', ADD_NTP.vrp, /commit trial 300 persist nocturne-ID/],
] as const)('on %s the timer is used when the plan asks for it', async (platform, work, timed) => {
  const router = await addRouter(platform);
  const plan = { ...work, commitTimer: true };
  const failing = [{ ...work.postChecks[0], expect: 'not-contains' }];
  const bad = await draft([router], { ...plan, postChecks: failing });
  await bad.submit();
  const approval = await bad.approval();
  expect(approval.command).toMatch(timed);
  await nocturne.approve(approval);
  expect((await bad.ended()).nodes).toMatchObject([{ state: 'rolled-back' }]);
  expect(await bad.sent(router)).toEqual(['apply done', 'rollback done']);
  expect([router.state.running, router.state.timer]).toEqual([router.original, undefined]);

  const good = await approved([router], plan);
  await good.ended();
  expect(await good.sent(router)).toEqual(['apply done', 'confirm done', 'save done']);
  expect([router.state.saved.ntpServers.at(-1), router.state.timer]).toEqual([NTP, undefined]);
  await expect(draft([router], { ...plan, commands: [...work.commands, 'commit'] })).rejects.toThrow(
    'Leave out',
  );
});

describeInBrowser('the console', () => {
  const browser = useBrowser();

  test('drafts a change, shows it for approval, and then its record', async () => {
    const router = await addRouter('ios');
    const page = await browser.open(`${nocturne.url}/changes/new`);
    const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
    const fields = {
      Title: 'Add a time server',
      Nodes: router.name,
      Commands: `ntp server ${NTP}`,
      Rollback: `no ntp server ${NTP}`,
      Command: 'show ntp associations',
      Value: NTP,
    };
    for (const [label, text] of Object.entries(fields))
      await page.getByLabel(label, { exact: true }).fill(text);
    await expectAccessible(page);
    await press('Save the draft');
    await page.getByText('configure terminal revert timer 5').waitFor();
    await press('Submit for approval');
    await page.getByRole('link', { name: 'Review' }).click();
    await press('Approve');
    await page.goBack();
    await page.getByText(`+ntp server ${NTP}`).waitFor();
    await page.getByText('Saved.', { exact: true }).waitFor();
    await expectAccessible(page);
  });
});

const noRouters = whyNoRouters();

(noRouters ? describe.skip : describe)(`real FRR${noRouters ? ` (${noRouters})` : ''}`, () => {
  const lab = createRouterLab();
  afterAll(lab.stop);

  test('a change whose post-check fails is rolled back, and a good one stays', async () => {
    const router = await lab.addRouter('edge');
    router.vtysh(
      'configure terminal',
      'router bgp 64500',
      'bgp router-id 198.51.100.1',
      'neighbor 198.51.100.2 remote-as 64501',
    );
    const original = router.vtysh('show running-config');
    const fields = { class: 'node', name: 'edge', address: '127.0.0.1', platform: 'frr', ssh: router.ssh };
    const node = await nocturne.ok(nocturne.admin.post('/v1/objects', fields));
    const plan = (setting: string) => ({
      commands: ['router bgp 64500', `neighbor 198.51.100.2 ${setting}`],
      rollback: ['router bgp 64500', `no neighbor 198.51.100.2 ${setting}`],
      postChecks: [{ command: 'show bgp summary', expect: 'not-contains', value: 'Admin' }],
    });

    const bad = await draft([node], plan('shutdown'));
    await bad.submit();
    const approval = await bad.approval();
    expect(approval.command).toContain(
      'NO TIMER on this platform (frr), because the login offers only vtysh',
    );
    await nocturne.approve(approval);
    expect((await bad.ended()).nodes).toMatchObject([{ state: 'rolled-back' }]);
    expect((await bad.record(node)).diff).toContain('+ neighbor 198.51.100.2 shutdown');
    expect(router.vtysh('show running-config')).toBe(original);

    const good = await approved([node], plan('passive'));
    expect((await good.ended()).nodes).toMatchObject([{ state: 'done', unsaved: true }]);
    expect(router.vtysh('show running-config')).toContain('neighbor 198.51.100.2 passive');
  });
});

test('killed midway, IOS and JunOS undo a cut-off by themselves, and a good change carries on', async () => {
  const options = { minuteMs: 1000 };
  const [ios, junos, healthy] = [
    await addRouter('ios', options),
    await addRouter('junos', options),
    await addRouter('ios'),
  ];
  ios.server.inject({ kind: 'hang', match: 'transport input none' });
  junos.server.inject({ kind: 'hang', match: 'commit confirmed' });
  healthy.server.inject({ kind: 'hang', match: 'show ntp associations' });
  const good = await approved([healthy], ADD_NTP.ios);
  await eventually(() => healthy.times('show ntp associations'));
  const timerMinutes = 8;
  const changes = await Promise.all([
    approved([ios], { ...CUT_OFF.ios, ...ALIVE, timerMinutes }),
    approved([junos], { ...CUT_OFF.junos, ...ALIVE, timerMinutes }),
  ]);
  await eventually(() => ios.state.running.sshOff && junos.state.running.sshOff);

  await nocturne.kill();
  await eventually(() => !ios.state.timer && !junos.state.timer);
  expect([ios.state.running, junos.state.running]).toEqual([ios.original, junos.original]);
  expect(await nocturne.db.column`select count(*) from node_locks`).toEqual([3]);

  await nocturne.start();
  for (const change of changes) expect((await change.ended()).nodes[0].state).toBe('rolled-back');
  expect((await good.ended()).state).toBe('completed');
  expect([
    ios.times('transport input none'),
    junos.times('commit confirmed 8'),
    healthy.times(`ntp server ${NTP}`),
  ]).toEqual([1, 1, 1]);
  expect(await nocturne.db.column`select count(*) from node_locks`).toEqual([0]);
  expect((await nocturne.admin.get('/v1/ledger?state=unknown')).body.items).toEqual([]);
});
