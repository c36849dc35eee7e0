import { openChat, sinceLastMessage } from '../support/chats';
import { eventually } from '../support/eventually';
import { call, citingItself, hang, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne({
  config: (model) =>
    `${model.configFor('anthropic')}\n${model.configFor('mistral', { Slots: 'analytical' }, 'other')}`,
});
const RESTART = 'sudo systemctl restart nginx';
const answer = (question: { id: number }, text: string) =>
  nocturne.admin.post(`/v1/questions/${question.id}/answer`, { answer: text });

afterEach(() => expect(nocturne.model.refusals.splice(0)).toEqual([]));

test('a turn goes on from the last, with its signed thinking, and an idle chat has no workflow', async () => {
  const chat = await openChat(nocturne, ({ messages }) => ({
    thinking: 'Hm.',
    text: `I have ${messages.length} messages.`,
  }));
  await chat.say('First');
  expect((await chat.say('Second')).explanation).toBe('I have 3 messages.');
  expect(JSON.stringify(chat.requests[1]!.body)).toContain('Hm.');
  expect(JSON.stringify(chat.requests[0]!.body).length / 4).toBeLessThan(4000);
  await eventually(
    async () =>
      (await nocturne.temporal.workflow.getHandle(`chat-${chat.id}`).describe()).status.name === 'COMPLETED',
  );
});

test('an answer that cites nothing is labelled at no extra model call, unless nothing was looked at', async () => {
  const chat = await openChat(nocturne, citingItself(replies({ calls: [call('server-stats')] })));
  expect(await chat.say()).toMatchObject({ uncited: true, evidence: [] });
  expect(await chat.say('Thanks')).toMatchObject({ uncited: false });
  expect(chat.requests).toHaveLength(3);
});

test('a chat survives a change of prompt, of mode and of provider between turns', async () => {
  const { name } = await nocturne.addHost();
  const chat = await openChat(nocturne, (request) =>
    sinceLastMessage(request).length === 1
      ? { thinking: 'Look.', calls: [call('get-object', { object: name })] }
      : { thinking: 'Say.', text: 'Seen.' },
  );
  await chat.say();
  await nocturne.withSetting('AI.Profile', 'You love BGP.', () => chat.say());
  for (const change of [{ mode: 'overlord' }, { provider: 'other' }, { provider: null }]) {
    await nocturne.ok(nocturne.admin.patch(`/v1/chats/${chat.id}`, change));
    expect((await chat.say()).explanation).toBe('Seen.');
  }
  expect(chat.requests[2]!.system).toContain('You love BGP.');
  expect(chat.requests.map(({ format }) => format).slice(5, 9)).toEqual([
    'anthropic',
    'mistral',
    'mistral',
    'anthropic',
  ]);
});

test('a reply is streamed before it is stored', async () => {
  const { name, server } = await nocturne.addHost();
  const go = server.inject({ kind: 'hang' });
  const chat = await openChat(
    nocturne,
    replies({ calls: [ssh(name, 'uptime')] }, { text: 'Half an answer', streamError: 'Overloaded' }),
  );
  const { runId } = await chat.send();
  for await (const { event, data } of nocturne.admin.events(`/v1/runs/${runId}/events`)) {
    if (event === 'step' && data.calls[0]?.status === 'open') go();
    if (event === 'state' && data.retrying) break;
  }
  await nocturne.ok(nocturne.admin.post(`/v1/chats/${chat.id}/stop`));
  expect((await nocturne.admin.get(`/v1/runs/${runId}`)).body.steps).toHaveLength(2);
});

test('stop ends a turn in mid-call, a second message meanwhile is refused, and the next turn works', async () => {
  const { name, server } = await nocturne.addHost();
  server.inject({ kind: 'hang' });
  const chat = await openChat(nocturne, replies({ calls: [ssh(name, 'uptime')] }, { text: 'Yes?' }));
  const turn = await chat.send();
  await eventually(() => server.executed.length === 1);
  expect((await nocturne.admin.post(`/v1/chats/${chat.id}/messages`, { message: 'Hurry' })).status).toBe(409);

  await nocturne.ok(nocturne.admin.post(`/v1/chats/${chat.id}/stop`));
  expect((await turn.ended()).state).toBe('cancelled');
  expect((await chat.say()).explanation).toBe('Yes?');
  expect(resultsIn(chat.requests[1]!)).toEqual([expect.stringContaining('Interrupted')]);
});

test('a pending question survives a restart, and takes only one of its options, once', async () => {
  const chat = await openChat(
    nocturne,
    replies({ calls: [call('ask-user-choice', { question: 'Which?', options: ['Core', 'Edge'] })] }),
  );
  const turn = await chat.send();
  const question = await turn.question();
  await nocturne.kill();
  await nocturne.start();

  expect((await answer(question, 'Both')).body.reason).toBe('answer: choose one of Core, Edge');
  await nocturne.ok(answer(question, 'edge'));
  expect((await answer(question, 'core')).status).toBe(409);
  await turn.ended();
  expect(resultsIn(chat.requests[1]!)[0]).toContain('The answer: Edge');
});

test('silence rejects a question and an approval', () =>
  nocturne.withSetting('AI.ChatTimeout', 1, async () => {
    const { name, server } = await nocturne.addHost();
    const chat = await openChat(
      nocturne,
      replies(
        { calls: [call('ask-user-confirmation', { question: 'Now?' })] },
        { calls: [ssh(name, RESTART)] },
      ),
    );
    await chat.say();
    expect(resultsIn(chat.requests[2]!)).toEqual([
      expect.stringContaining('Take that as a no'),
      expect.stringContaining('status="expired"'),
    ]);
    expect(server.commands).toEqual([]);
  }));

test("all of a reply's calls are approved at once, with no message to other approvers", async () => {
  const { name, server } = await nocturne.addHost();
  const chat = await openChat(
    nocturne,
    replies({ calls: [ssh(name, 'sudo systemctl stop nginx'), ssh(name, RESTART)] }),
  );
  const turn = await chat.send();
  const ids = (await turn.approvals()).map(({ id }) => id);
  expect((await nocturne.admin.post('/v1/approvals/approve', { ids: [...ids, 99_999] })).status).toBe(404);
  expect((await turn.get()).approvalIds).toEqual(ids);

  await nocturne.ok(nocturne.admin.post('/v1/approvals/approve', { ids }));
  await turn.ended();
  expect(server.executed).toEqual(['sudo systemctl stop nginx', RESTART]);
  expect(await nocturne.db.run`select from messages where link = ${`/approvals/${ids[0]}`}`).toBe(0);
});

test('after its iterations a chat asks whether to continue, and yes grants as many again', () =>
  nocturne.withSetting('AI.MaxInteractiveIterations', 2, async () => {
    const { name } = await nocturne.addHost();
    const chat = await openChat(nocturne, (request) => ({
      calls: [ssh(name, `echo ${resultsIn(request).length}`)],
    }));
    const turn = await chat.send();
    const first = await turn.question();
    expect(first.text).toBe('There is no answer yet after 2 steps. Continue?');
    await answer(first, 'yes');
    await answer(await turn.question(), 'no');
    expect((await turn.ended()).explanation).toMatch(/^Stopped without an answer/);
    expect(chat.requests).toHaveLength(4);
  }));

test('the context is told to the model, and must be something that the user can see', async () => {
  const { id, name } = await nocturne.addHost();
  const chat = await openChat(nocturne, replies(), { objectId: id });
  expect((await chat.say('What is this?')).steps[0].text).toMatch(/^What is this\? case-\w+$/);
  expect(chat.requests[0]!.messages[0]!.text).toContain(`"name":"${name}"`);
  expect((await (await nocturne.addUser(['use-assistant'])).post('/v1/chats', { objectId: id })).status).toBe(
    404,
  );
});

test('history is private, titled from the first message, searchable, counted, and gone when deleted', async () => {
  const [user, other] = await Promise.all([
    nocturne.addUser(['use-assistant']),
    nocturne.addUser(['use-assistant', 'approve']),
  ]);
  const chat = await openChat(
    nocturne,
    () => ({ text: 'Check the MTU.', usage: { inputTokens: 70, outputTokens: 7 } }),
    {},
    user,
  );
  const { id: runId } = await chat.say('Why does\nOSPF hang?');
  await chat.say('Sure?');

  const found = async (search: string, client = user) =>
    (await client.get(`/v1/chats?search=${search}`)).body.items;
  expect(await found('mtu')).toMatchObject([
    { title: expect.stringMatching(/^Why does OSPF hang\?/), usage: { inputTokens: 140, requests: 2 } },
  ]);
  expect([await found('%25'), await found('mtu', other)]).toEqual([[], []]);
  expect((await other.get(`/v1/runs/${runId}`)).status).toBe(404);
  expect((await user.get(`/v1/chats/${chat.id}/turns`)).body.items.map(({ iteration }) => iteration)).toEqual(
    [2, 1],
  );

  await user.post(`/v1/chats/${chat.id}/reset-counter`);
  expect((await user.get(`/v1/chats/${chat.id}`)).body.usage.inputTokens).toBe(0);
  await user.post(`/v1/chats/${chat.id}/clear`);
  await chat.say();
  expect(chat.requests[2]!.messages).toHaveLength(1);

  await nocturne.ok(user.delete(`/v1/chats/${chat.id}`));
  expect(await nocturne.db.run`select from steps where body::text like '%OSPF%'`).toBe(0);
});

test('a long chat is summarised, and goes on even when the summary fails', () =>
  nocturne.withSetting('AI.MaxConversationMessages', 6, async () => {
    let summaries = 0;
    const chat = await openChat(nocturne, ({ tools }) => {
      if (tools.length > 0) return { thinking: 'Hm.', text: 'Noted.' };
      return ++summaries === 1 ? { text: 'They talked about turn 0.' } : { status: 500 };
    });
    for (let turn = 0; turn < 8; turn++) expect((await chat.say(`Turn ${turn}`)).explanation).toBe('Noted.');
    const sent = chat.requests.filter(({ tools }) => tools.length > 0);
    expect(summaries).toBeGreaterThan(1);
    expect(Math.max(...sent.map(({ messages }) => messages.length))).toBeLessThanOrEqual(6);
    expect(sent.at(-1)!.messages[0]!.text).toContain('They talked about turn 0.');
  }));

test('a finished run can be continued as a chat', async () => {
  const { name } = await nocturne.addHost();
  const [finished, running] = await Promise.all([
    nocturne.task(replies({ thinking: 'Hm.', calls: [ssh(name, 'uptime')] })),
    nocturne.task(hang),
  ]);
  await finished.until('completed');
  expect((await nocturne.admin.post('/v1/chats', { runId: await running.runId() })).status).toBe(409);

  const chat = await openChat(nocturne, (request) => ({ text: resultsIn(request).join() }), {
    runId: await finished.runId(),
  });
  expect((await chat.say('And?')).explanation).toContain('load average');
});

test('deleting a chat in mid-turn hangs up on the model, and its workflow ends', async () => {
  const chat = await openChat(nocturne, hang);
  const { runId } = await chat.send();
  const request = await eventually(() => chat.requests[0]);
  await nocturne.ok(nocturne.admin.delete(`/v1/chats/${chat.id}`));
  await eventually(() => request.signal.aborted);
  expect(await nocturne.temporal.workflow.getHandle(`run-${runId}`).result()).toBe('deleted');
});
