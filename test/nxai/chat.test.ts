import { sinceLastMessage } from '../support/chats';
import { eventually } from '../support/eventually';
import { call, hang, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const RESTART = 'sudo systemctl restart nginx';
const RELOAD = 'sudo systemctl reload nginx';

/** Speaks as the client does. */
async function connect(script, client = nocturne.admin) {
  const { tag, requests } = nocturne.script(script);
  const created = await client.post('/v1/ai/chat');
  expect(created).toMatchObject({ status: 201, body: { created: expect.any(String) } });
  const path = `/v1/ai/chat/${created.body.chatId}`;
  const poll = () => nocturne.ok(client.get(`${path}/status`));
  return {
    id: created.body.chatId,
    path,
    requests,
    poll,
    send: (context?) => client.post(`${path}/message`, { message: `Hello ${tag}`, context }),
    question: () => eventually(async () => (await poll()).pendingQuestion),
    response: () => eventually(async () => (await poll()).response),
    answer: ({ id }, positive, selectedOption = -1) =>
      client.post(`${path}/answer`, { questionId: id, positive, selectedOption }),
  };
}

async function askToRun(commands: string[], client = nocturne.admin, node?) {
  const host = node ?? (await nocturne.addHost());
  const chat = await connect(replies({ calls: commands.map((command) => ssh(host.name, command)) }), client);
  await chat.send();
  return { ...chat, host, ran: () => host.server.commands };
}

test('the poll after a message shows that turn, and a second message waits for it', async () => {
  const chat = await connect(replies({ text: 'First.\x1b]0;title\x07' }, hang));
  expect(await chat.poll()).toEqual({ status: 'idle' });
  expect(await chat.send()).toMatchObject({ status: 202, body: { status: 'processing' } });
  expect(await chat.response()).toBe('First.\\u001b]0;title\\u0007');

  await chat.send();
  expect(await chat.poll()).toEqual({ status: 'processing', pendingQuestion: null, currentFunction: null });
  expect(await chat.send()).toMatchObject({
    status: 409,
    body: { reason: expect.stringContaining('/clear') },
  });
  expect((await nocturne.admin.post(`${chat.path}/clear`)).status).toBe(204);
  await chat.send();
  expect(await chat.response()).toMatch(/^First/);
});

test('a failure arrives as completed text', async () => {
  const chat = await connect(() => ({ status: 401, error: 'bad key' }));
  await chat.send();
  expect(await chat.response()).toMatch(/^\*\*Failed:\*\* .*bad key/);
  expect((await chat.poll()).status).toBe('completed');
});

test('approvals come one after another, with the command and the target, and are audited', async () => {
  const chat = await askToRun([RESTART, RELOAD]);
  const first = await chat.question();
  expect(first).toMatchObject({ type: 'confirmation', confirmationType: 0, context: RESTART });
  expect(first.text).toContain(`Target: ${chat.host.name}  ops@127.0.0.1`);
  expect((await nocturne.admin.get(`${chat.path}/question`)).body).toEqual({ question: first });

  expect((await chat.answer(first, true)).body).toEqual({ success: true });
  expect((await chat.poll()).pendingQuestion?.id).not.toBe(first.id);
  const second = await chat.question();
  expect(second.context).toBe(RELOAD);
  expect((await chat.answer(first, true)).status).toBe(200);
  await chat.answer(second, false);
  await chat.response();
  expect(chat.ran()).toEqual([RESTART]);
  expect(
    await nocturne.db.column`select operation from audit where details->>'id' = ${String(first.id / 2)}`,
  ).toContain('approve-call');
});

test('after a rejection the rest of the reply is not asked about', async () => {
  const chat = await askToRun([RESTART, RELOAD]);
  await chat.answer(await chat.question(), false);
  expect((await chat.poll()).pendingQuestion ?? null).toBeNull();
  await chat.response();
  expect(chat.ran()).toEqual([]);
});

test("an answer reaches neither another chat's approval nor the approval that shares its number", async () => {
  const [mine, other] = [await askToRun([RESTART]), await askToRun([RESTART])];
  const [question, foreign] = [await mine.question(), await other.question()];
  await mine.answer(foreign, true);
  await mine.answer({ id: question.id + 1 }, true);
  expect([await mine.question(), await other.question()]).toEqual([question, foreign]);
});

test('a user who may not approve is told who can, and has no way into the chats of others', async () => {
  const host = await nocturne.addHost();
  const user = await nocturne.addUser(['use-assistant'], { [host.id]: ['read', 'control'] });
  const chat = await askToRun([RESTART], user, host);
  const refusal = await chat.answer(await chat.question(), true);
  expect(refusal).toMatchObject({ status: 403, body: { reason: expect.stringContaining('console') } });
  expect((await nocturne.admin.get(`${chat.path}/status`)).status).toBe(404);
  expect((await (await nocturne.addUser([])).post('/v1/ai/chat')).status).toBe(403);
  expect(chat.ran()).toEqual([]);
});

test('the first of two approvers is not asked again', async () => {
  const host = await nocturne.addHost();
  await nocturne.ok(nocturne.admin.put(`/v1/objects/${host.id}/change-policy`, { secondApprover: true }));
  const chat = await askToRun([RESTART], nocturne.admin, host);
  await chat.answer(await chat.question(), true);
  expect(await chat.poll()).toMatchObject({ status: 'processing', pendingQuestion: null });
});

test('confirmations are yes or no, choices count from zero, and a cancelled choice is declined', async () => {
  const choose = { calls: [call('ask-user-choice', { question: 'Which?', options: ['east', 'west'] })] };
  const confirm = { calls: [call('ask-user-confirmation', { question: 'Go on?' })] };
  const chat = await connect(replies(confirm, choose, choose));
  await chat.send();
  const confirmation = await chat.question();
  expect(confirmation).toMatchObject({ type: 'confirmation', confirmationType: 1, text: 'Go on?' });
  await chat.answer(confirmation, false);
  const choice = await chat.question();
  expect(choice).toMatchObject({ type: 'multipleChoice', options: ['east', 'west'] });
  expect((await chat.answer(choice, true, 2)).status).toBe(400);
  await chat.answer(choice, true, 1);
  await chat.answer(await chat.question(), false);
  await chat.response();
  expect(resultsIn(chat.requests.at(-1)!).join()).toMatch(/answer: no.*answer: west.*answer: \(declined\)/s);
});

test('the context follows each message, and must be something that the user can see', async () => {
  const host = await nocturne.addHost();
  const chat = await connect(() => ({ text: 'Seen.' }));
  const toldOfHost = async (context?) => {
    await chat.send(context);
    await chat.response();
    return JSON.stringify(sinceLastMessage(chat.requests.at(-1)!)).includes(host.name);
  };
  expect([await toldOfHost({ objectId: host.id }), await toldOfHost()]).toEqual([true, false]);

  const incident = await nocturne.db.one<{ id: number }>`
    insert into incidents (object_id, title, description) values (${host.id}, 'Disk full', '') returning id`;
  await toldOfHost({ incidentId: incident.id });
  expect(JSON.stringify(sinceLastMessage(chat.requests.at(-1)!))).toContain('Disk full');

  const unknown = { status: 400, body: { reason: expect.stringContaining('unknown incident') } };
  expect(await chat.send({ incidentId: 456 })).toMatchObject(unknown);
  expect(await nocturne.admin.post('/v1/ai/chat', { incidentId: 456 })).toMatchObject(unknown);
  const stranger = await nocturne.addUser(['use-assistant']);
  expect((await stranger.post('/v1/ai/chat', { objectId: host.id })).status).toBe(404);
});

test('deleting the chat on exit ends what was pending, and keeps the record of what was sent', async () => {
  const chat = await askToRun([RESTART]);
  await chat.answer(await chat.question(), true);
  await chat.response();
  const waiting = await askToRun([RESTART]);
  const { id } = await waiting.question();

  for (const { path } of [chat, waiting]) {
    expect((await nocturne.admin.delete(path)).status).toBe(204);
    expect((await nocturne.admin.get(`${path}/status`)).status).toBe(404);
  }
  expect((await nocturne.admin.post(`/v1/approvals/${id / 2}/approve`)).status).toBeGreaterThan(400);
  expect(await nocturne.db.column`select command from ledger where node_id = ${chat.host.id}`).toEqual([
    RESTART,
  ]);
});

describe('the other routes', () => {
  test('skills and functions are disabled by admins, several at once', async () => {
    const { admin, ok } = nocturne;
    const list = () => ok(admin.get('/v1/ai/skills-and-functions'));
    const items = [
      { type: 'S', name: (await list()).skills[0].name },
      { type: 'F', name: 'not-installed' },
    ];
    const user = await nocturne.addUser(['use-assistant']);
    expect((await user.post('/v1/ai/disabled-items', items[0])).status).toBe(403);
    await Promise.all(items.map((item) => ok(admin.post('/v1/ai/disabled-items', item))));
    const { skills, functions, disabledExtras } = await list();
    expect([skills[0].disabled, functions[0].parameters.type, disabledExtras]).toEqual([
      true,
      'object',
      [items[1]],
    ]);
    for (const { type, name } of items) await ok(admin.delete(`/v1/ai/disabled-items/${type}/${name}`));
    expect((await ok(admin.get('/v1/settings/AI.Disabled'))).value).toEqual([]);
  });

  test("saved prompts are their user's alone, under both routes", async () => {
    const user = await nocturne.addUser(['use-assistant']);
    const { id } = await nocturne.ok(
      user.post('/v1/ai/saved-prompts', { name: 'Disks', promptText: 'Check' }),
    );
    await nocturne.ok(user.put(`/v1/ai/saved-prompts/${id}`, { promptText: 'Check the disks' }));
    for (const method of ['get', 'patch', 'delete'])
      expect((await nocturne.admin[method](`/v1/saved-prompts/${id}`, {})).status).toBe(404);
    const saved = [{ id, name: 'Disks', description: '', promptText: 'Check the disks' }];
    expect((await user.get('/v1/ai/saved-prompts')).body).toEqual(saved);
    expect((await user.get('/v1/saved-prompts')).body.items).toEqual(saved);
    expect((await user.delete(`/v1/ai/saved-prompts/${id}`)).status).toBe(204);
    expect((await user.get('/v1/ai/saved-prompts')).body).toEqual([]);
  });

  test("operators and observations have NetXMS's fields", async () => {
    const { admin, ok, db } = nocturne;
    const { id } = await ok(admin.post('/v1/ai/operators', { name: 'Night', enabled: false }));
    await ok(admin.patch(`/v1/ai/operators/${id}`, { minInterval: 60 }));
    expect(await ok(admin.get('/v1/ai/operators'))).toMatchObject([
      { id, minInterval: 60, executing: false, memento: '', watchList: '' },
    ]);

    await db.run`
      insert into observations (operator_id, guarded_by, severity, title, body, evidence)
      values (${id}, '{}', 'major', 'Disk', '', '[]')`;
    const since = (seconds) => ok(admin.get(`/v1/ai/observations?instance=${id}&since=${seconds}`));
    const [seen] = await since(1_000_000_000);
    expect(seen).toMatchObject({ instanceId: id, severity: 3, objectId: 0, state: 'new' });
    expect(await since(9_000_000_000)).toEqual([]);
    expect((await admin.put(`/v1/ai/observations/${seen.id}/state`, { state: 'dismissed' })).status).toBe(
      204,
    );
    expect(await ok(admin.get('/v1/ai/observations?state=new'))).toEqual([]);
    expect((await admin.post(`/v1/ai/operators/${id}/reset-memento`)).status).toBe(204);
    expect((await admin.delete(`/v1/ai/operators/${id}`)).status).toBe(204);
  });
});
