import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { call, finish, observe, replies, resultsIn, ssh, useNocturne } from '../support/nocturne';
import { addOperator, iterations, raise, removeOperatorsAfterEach } from './support';

const nocturne = useNocturne();
removeOperatorsAfterEach(nocturne);

async function addSite(name: string) {
  const { id } = await nocturne.admin.call('create-object', { class: 'container', name });
  const host = await nocturne.addHost(`${name}-web`, { parentId: id });
  const member = (rights = []) => nocturne.addUser(['use-assistant', ...rights], { [id]: ['read'] });
  return { id, host, member, team: await member() };
}
let oslo: Awaited<ReturnType<typeof addSite>>;
let bern: typeof oslo;

beforeAll(async () => {
  [oslo, bern] = [await addSite('oslo'), await addSite('bern')];
});

describe('an operator that is bound to a container', () => {
  const rest = finish('All is well.', { nextRunSeconds: 3600 });

  test("sees that site alone, and the site's team reads its words and opens its evidence", async () => {
    const operator = await addOperator(
      nocturne,
      replies(
        { calls: [ssh('oslo-web', 'uptime'), ssh('bern-web', 'uptime')] },
        observe({ title: 'Load is high' }),
        rest,
      ),
      { containerId: oslo.id },
      await oslo.member(['manage-operators']),
    );
    await operator.logged(1);
    expect(resultsIn(operator.requests[1])[1]).toContain('not found');
    expect(bern.host.server.commands).toEqual([]);

    const [observation] = (await oslo.team.call('list-observations', {})).items;
    expect(observation).toMatchObject({ title: 'Load is high', object: 'oslo' });
    const callPath = `/v1/calls/${observation.evidence[0].id}`;
    expect((await oslo.team.get(callPath)).body.output).toContain('load average');
    expect((await bern.team.call('list-observations', {})).items).toEqual([]);
    expect((await bern.team.get(callPath)).status).toBe(404);
  });

  test('wakes for the alarms of its site only', async () => {
    const watch = async (containerId: number | null) => {
      const operator = await addOperator(nocturne, iterations(rest), { containerId, minInterval: 1 });
      await operator.logged(1);
      return operator;
    };
    const [inOslo, inBern, everywhere] = [await watch(oslo.id), await watch(bern.id), await watch(null)];
    await raise(nocturne, oslo.host.id, 'Oslo is down');
    await Promise.all([inOslo.logged(2), everywhere.logged(2)]);
    expect(inOslo.prompt()).toContain('Oslo is down');
    expect(await nocturne.db.column`select alerted from operators where id = ${inBern.id}`).toEqual([false]);
    expect(await inBern.next()).toMatchObject({ reason: 'schedule' });
    expect(inBern.prompt()).not.toContain('Oslo');
  });

  test('cannot be widened, and stops when ai-operator can no longer read its site', async () => {
    const { admin, db } = nocturne;
    const operator = await addOperator(nocturne, iterations(rest), { containerId: oslo.id });
    await operator.logged(1);
    const [accountId] = await db.column`select account_id from operators where id = ${operator.id}`;
    const refusals = [
      await admin.patch(operator.path, { containerId: null }),
      await admin.post('/v1/operators', { name: 'x', containerId: oslo.host.id }),
      await admin.post('/v1/tokens', { name: 'x', userId: accountId }),
      await admin.put(`/v1/objects/${bern.id}/grants/${accountId}`, { rights: ['read'] }),
      await admin.delete(`/v1/objects/${oslo.id}?recursive=true`),
      await (await oslo.member(['manage-operators'])).post('/v1/operators', {
        name: 'x',
        containerId: bern.id,
      }),
    ];
    expect(refusals.map(({ status }) => status)).toEqual([400, 400, 400, 404, 409, 404]);

    await db.run`update grants set object_id = ${bern.id} where principal_id = 1`;
    const iteration = await operator.next();
    await db.run`update grants set object_id = 1 where principal_id = 1`;
    expect(iteration).toMatchObject({ status: 'failed', failure: 'no-rights' });
  });
});

describe("a colleague's task", () => {
  async function finished(owner, script = replies(finish('Done.')), fields = {}) {
    const task = await nocturne.task(script, fields, owner);
    await task.until('completed');
    const paths = [`/v1/tasks/${task.id}`, `/v1/runs/${await task.runId()}`];
    const statusesFor = (reader) => Promise.all(paths.map(async (path) => (await reader.get(path)).status));
    return { ...task, statusesFor };
  }
  const [SEEN, HIDDEN] = [
    [200, 200],
    [404, 404],
  ];

  test('can be read but not controlled, until its owner hides it', async () => {
    const owner = await oslo.member();
    const task = await finished(owner);
    expect((await oslo.team.call('list-tasks', {})).items).toMatchObject([
      { id: task.id, mayControl: false },
    ]);
    expect([await task.statusesFor(oslo.team), await task.statusesFor(bern.team)]).toEqual([SEEN, HIDDEN]);
    const run = `/v1/runs/${await task.runId()}`;
    for (const path of [
      `/v1/tasks/${task.id}/run`,
      `/v1/tasks/${task.id}/hide`,
      `${run}/cancel`,
      `${run}/replay`,
    ])
      expect((await oslo.team.post(path, {})).status).toBe(403);

    await owner.call('hide-task', { id: task.id });
    expect(await task.statusesFor(oslo.team)).toEqual(HIDDEN);
    await owner.call('share-task', { id: task.id });
    expect(await task.statusesFor(oslo.team)).toEqual(SEEN);
  });

  test('is private if it holds a private note, lists private work or came from a chat', async () => {
    const noting = await oslo.member();
    await noting.call('save-memory', { key: 'holiday', value: 'I am away in May' });
    expect(await (await finished(noting)).statusesFor(oslo.team)).toEqual(HIDDEN);

    const owner = await oslo.member();
    const loadTasks = { calls: [call('load-skill', { name: 'tasks' })] };
    const listing = await finished(owner, replies(loadTasks, { calls: [call('ai-task-list')] }));
    expect(await listing.statusesFor(oslo.team)).toEqual(HIDDEN);

    const register = call('register-ai-task', { prompt: 'Later.', startAt: '2097-01-01T00:00:00Z' });
    await (await openChat(nocturne, replies(loadTasks, { calls: [register] }), {}, owner)).say();
    const registered = await eventually(
      async () => (await owner.call('list-tasks', { state: 'scheduled' })).items[0],
    );
    expect(registered.private).toBe(true);
  });

  test('is hidden from colleagues who lack a right that it used', async () => {
    const script = replies(
      { calls: [call('load-skill', { name: 'files' })] },
      { calls: [call('list-file-roots', { node: 'oslo-web' })] },
    );
    const task = await finished(await oslo.member(['read-files']), script);
    expect(await task.statusesFor(oslo.team)).toEqual(HIDDEN);
    expect(await task.statusesFor(await oslo.member(['read-files']))).toEqual(SEEN);
  });
});
