import { clearAlarms } from '../../core/estate/alarms';
import { addOperator, iterations, raise, removeOperatorsAfterEach } from '../operators/support';
import { openChat } from '../support/chats';
import { eventually } from '../support/eventually';
import { finish, replies, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
removeOperatorsAfterEach(nocturne);

const set = (name: string, value: unknown) => nocturne.admin.call('change-setting', { name, value });
/** At the prices below it costs 0.3 × 2 + 0.2 × 2.5 + 0.6 × 0.5 + 0.1 × 10 = 2.40. */
const usage = {
  inputTokens: 1_100_000,
  cacheWriteTokens: 200_000,
  cachedTokens: 600_000,
  outputTokens: 100_000,
};
const costly = () => ({ text: 'Done.', usage });
const titles = async () => (await nocturne.admin.list('list-messages')).map(({ title }) => title).reverse();

describe('cost', () => {
  test('is counted from when a model has a price, with cached tokens apart', async () => {
    const { admin } = nocturne;
    await (await nocturne.task(costly)).until('completed');
    const [{ model }] = (await admin.call('get-usage', {})).byModel;
    await set('AI.Prices', [
      { model, provider: 'another', input: 100, output: 100 },
      { model, input: 2, cachedInput: 0.5, output: 10 },
    ]);
    const alarm = await raise(nocturne, (await nocturne.addHost()).id, 'It is slow');
    await (await nocturne.task(costly, { alarmIds: [alarm.id] })).until('completed');
    await (await addOperator(nocturne, costly)).logged(1);

    const cost = expect.closeTo(2.4);
    expect(await admin.call('get-usage', {})).toMatchObject({
      currency: 'USD',
      total: { cost: expect.closeTo(4.8), unpricedRequests: 1 },
      byOperator: [{ operator: 'watch', cost }],
      byUser: [
        { user: 'admin', cost },
        { user: 'ai-operator', cost },
      ],
    });
    expect((await admin.call('get-usage-by-incident', {})).items).toMatchObject([{ cost }]);
    expect((await admin.call('get-handover', {})).cost).toMatchObject({
      amount: expect.closeTo(4.8),
      unpricedTokens: 1_200_000,
    });
    await clearAlarms(nocturne.db, ['It is slow']);
  });

  test('a daily limit warns, then holds background work and says so, but not chats', async () => {
    await set('AI.DailyCostLimit', 8);
    for (const _ of [1, 2]) await (await nocturne.task(costly)).until('completed');
    expect((await titles()).filter((title) => title.startsWith('Models'))).toEqual([
      'Models have cost $7.20 today, and the limit is $8.00',
      'Models have cost $9.60 today, and the limit is $8.00',
    ]);

    const held = await nocturne.task(() => finish('Done.'));
    await eventually(async () => (await held.get()).waitReason?.includes('AI.DailyCostLimit'));
    const operator = await addOperator(nocturne, iterations(finish('Quiet.')));
    expect(await operator.logged(1)).toMatchObject([{ status: 'skipped', reason: 'budget' }]);
    expect((await nocturne.admin.call('get-watch-status', {})).notWatching.join()).toContain(
      'AI.DailyCostLimit',
    );
    expect(await (await openChat(nocturne, () => ({ text: 'Hello.' }))).say()).toMatchObject({
      state: 'completed',
    });
    expect(held.requests).toEqual([]);

    await set('AI.DailyCostLimit', 0);
    await Promise.all([held.until('completed'), operator.logged(2)]);
  });
});

test("a handover holds only its reader's nodes, and can be sent on a schedule", async () => {
  const [own, other] = [await nocturne.addHost('own-1'), await nocturne.addHost('other-1')];
  const user = await nocturne.addUser(['use-assistant', 'approve'], { [own.id]: ['control'] });
  for (const { id, name } of [own, other]) {
    await raise(nocturne, id, `${name} is down\nStill open:`);
    const task = await nocturne.task(
      replies(...['nginx', 'cron'].map((unit) => ({ calls: [ssh(name, `sudo systemctl restart ${unit}`)] }))),
    );
    await nocturne.approve(await task.approval());
    await eventually(async () => (await task.approval()).command.includes('cron'));
  }
  await eventually(async () =>
    (await user.call('get-handover', {})).open.items[0]?.link.startsWith('/incidents'),
  );

  const { id } = await user.call('create-schedule', {
    function: 'send-handover',
    when: '0 7 * * *',
    timezone: 'UTC',
  });
  await user.call('run-task', { id });
  const { body } = await eventually(async () =>
    (await user.list('list-messages')).find(({ link }) => link === '/handover'),
  );
  expect(body).toMatch(/Waiting for you:\n.*own-1: sudo systemctl restart cron/);
  expect(body).toMatch(/\[unverified\] own-1: sudo systemctl restart nginx\n {2}admin approved it/);
  expect(body).toContain('Proposals accepted: 1 of 1.\nFixes verified: 0 of 1.');
  expect(body.match(/^Still open:/gm)).toHaveLength(1);
  expect(body).not.toContain('other-1');
  expect((await user.get('/v1/handover?since=%2B1h')).status).toBe(400);
});
