import { clearAlarms } from '../../core/estate/alarms';
import { ROOT_ID } from '../../core/estate/objects';
import { MISSES_FOR_DOWN, recordProbes } from '../../core/estate/reachability';
import { wake } from '../../core/store/outbox';
import { reactToAlarms } from '../../engine/operators/alarms';
import { ADMIN_PASSWORD } from '../support/api';
import { eventually } from '../support/eventually';
import { call, finish, hang, replies, useNocturne } from '../support/nocturne';
import { addOperator, iterations, messagesAbout, raise, removeOperatorsAfterEach } from './support';

const nocturne = useNocturne();
removeOperatorsAfterEach(nocturne);

const REMEMBER = { memento: { seen: 'flapping' }, focus: 'core links', watchList: ['edge-1'] };
const LONG = { nextRunSeconds: 3600 };
const BAD_REQUEST = { status: 400, error: 'Invalid request' };

describe('settings and memory', () => {
  test('has the defaults, and refuses bounds that cross', async () => {
    const { admin, ok } = nocturne;
    const created = await ok(admin.post('/v1/operators', { name: 'plain' }));
    expect(created).toMatchObject({
      state: 'disabled',
      minInterval: 300,
      maxInterval: 3600,
      dailyTokenBudget: 0,
      modelSlot: 'background',
      memento: null,
      nextExecutionTime: null,
    });
    expect(await ok(admin.post('/v1/operators', { name: 'quick', maxInterval: 1 }))).toMatchObject({
      minInterval: 1,
    });
    const crossed = await admin.patch(`/v1/operators/${created.id}`, { minInterval: 4000 });
    expect([crossed.status, crossed.body.reason]).toEqual([400, expect.stringContaining('minInterval')]);

    const user = await nocturne.addUser(['use-assistant', 'approve']);
    expect((await user.get('/v1/operators')).status).toBe(403);
    expect(
      (await admin.post('/v1/login', { username: 'ai-operator', password: ADMIN_PASSWORD })).status,
    ).toBe(401);
  });

  test('its delay is clamped, none means the shortest, and state that is left out is kept', async () => {
    const operator = await addOperator(
      nocturne,
      iterations(
        finish('a', { ...REMEMBER, nextRunSeconds: 1 }),
        finish('b', { nextRunSeconds: 999_999 }),
        finish('c', { nextRunSeconds: 900 }),
        { text: 'Plain words.' },
      ),
    );
    await operator.logged(1);
    const sleeps = [await operator.sleepSeconds()];
    for (let turn = 0; turn < 3; turn++) {
      await operator.next();
      sleeps.push(await operator.sleepSeconds());
    }
    expect(sleeps).toEqual([300, 3600, 900, 300]);
    expect(operator.prompt()).toMatch(/core links[\s\S]*edge-1[\s\S]*flapping/);
    expect(await operator.get()).toMatchObject({
      memento: REMEMBER.memento,
      lastExplanation: 'Plain words.',
    });
    expect((await operator.executions()).at(-1)).toMatchObject({ assessment: 'unknown' });
  });

  test('an edit applies to a sleep that has begun', async () => {
    const operator = await addOperator(nocturne, iterations(finish('ok', LONG)));
    await operator.logged(1);
    await operator.age(100);
    await operator.edit({ minInterval: 60, maxInterval: 90, scopeFilter: 'Only the edge' });
    await operator.logged(2);
    expect(operator.requests[1]!.system).toContain('Your scope: Only the edge');
    expect(await operator.sleepSeconds()).toBe(90);
  });

  test.each(['asleep', 'in mid-iteration'])('a reset %s clears what it remembers', async (when) => {
    const operator = await addOperator(
      nocturne,
      (request) => {
        if (operator.requests.length === 1) return finish('ok', REMEMBER);
        return request.messages[0]!.text.includes('flapping') ? hang(request) : finish('afresh');
      },
      { enabled: false },
    );
    await operator.edit({ enabled: true });
    await operator.logged(1);
    if (when !== 'asleep') {
      await operator.pass(300);
      await eventually(() => operator.requests[1]);
    }
    await nocturne.ok(nocturne.admin.post(`${operator.path}/reset`));
    if (when === 'asleep') await operator.pass(300);
    else await eventually(() => operator.requests[1]!.signal.aborted);

    await eventually(async () => (await operator.get()).lastExplanation === 'afresh');
    expect(await operator.get()).toMatchObject({
      iteration: 1,
      memento: null,
      currentFocus: null,
      watchList: [],
    });
    expect(operator.prompt()).not.toMatch(/core links|edge-1/);
  });

  test('the kill switch stops it in mid-iteration, and it goes on when that is lifted', async () => {
    const operator = await addOperator(nocturne, iterations(hang, finish('back')));
    await eventually(() => operator.requests[0]);
    await nocturne.withSetting('AIOperator.Enabled', false, async () => {
      expect(await operator.logged(1)).toMatchObject([{ status: 'skipped', reason: 'stopped' }]);
      await eventually(() => operator.requests[0]!.signal.aborted);
      await operator.age(300);
      expect(await operator.get()).toMatchObject({
        state: 'disabled',
        enabled: true,
        consecutiveFailures: 0,
      });
    });
    expect((await operator.logged(2))[1].explanation).toBe('back');
  });
});

describe('the daily budget', () => {
  const costing = (tokens: number, reply: object) => ({
    ...reply,
    usage: { inputTokens: tokens - 10, outputTokens: 10 },
  });

  test('once spent, one skip is logged, and it goes on the next day', async () => {
    const operator = await addOperator(nocturne, iterations(costing(1000, finish('ok'))), {
      dailyTokenBudget: 1000,
    });
    await operator.logged(1);
    expect(await operator.next()).toMatchObject({ status: 'skipped', reason: 'budget' });
    await operator.pass(3600);
    await operator.edit({ description: 'This wakes it too' });
    expect(await operator.get()).toMatchObject({
      tokensUsedToday: 1000,
      nextExecutionTime: expect.stringContaining('T00:00:00'),
    });

    await nocturne.db
      .run`update runs set created_at = created_at - interval '1 day' where subject_id = ${operator.id}`;
    await wake(nocturne.db, 'operator', operator.id);
    const log = await operator.logged(3);
    expect(log.map(({ status }) => status)).toEqual(['completed', 'skipped', 'completed']);
  });

  test.each([
    { budget: 1000, runLimit: 5000, failures: 0 },
    { budget: 5000, runLimit: 1000, failures: 1 },
  ])(
    'with a budget of $budget and a run limit of $runLimit, an overrun counts $failures',
    ({ budget, runLimit, failures }) =>
      nocturne.withSetting('AI.MaxRunTokens', runLimit, async () => {
        const script = iterations(costing(600, { calls: [call('alarm-list')] }));
        const operator = await addOperator(nocturne, script, { dailyTokenBudget: budget });
        expect(await operator.logged(1)).toMatchObject([{ failure: 'token-limit', tokens: 600 }]);
        expect((await operator.get()).consecutiveFailures).toBe(failures);
      }),
  );
});

describe('failures', () => {
  test('it retries at the minimum with its memento, and the third failure in a row disables it', async () => {
    const script = iterations(
      finish('ok', { ...REMEMBER, ...LONG }),
      BAD_REQUEST,
      BAD_REQUEST,
      BAD_REQUEST,
      finish('mended'),
    );
    const operator = await addOperator(nocturne, script);
    await operator.logged(1);
    expect(await operator.next()).toMatchObject({ status: 'failed', failure: 'provider-rejected' });
    expect(await operator.sleepSeconds()).toBe(300);
    await operator.next(300);
    expect(operator.prompt()).toContain('flapping');
    expect(await messagesAbout(nocturne, `/operators/${operator.id}`)).toEqual([]);
    await operator.next(300);

    const { state, ownerUserId, memento } = await operator.get();
    expect([state, memento]).toEqual(['disabled', REMEMBER.memento]);
    expect((await nocturne.admin.get('/v1/events?name=SYS_AI_OPERATOR_FAILURE')).body.items).toMatchObject([
      { details: { operatorId: operator.id } },
    ]);
    expect(await messagesAbout(nocturne, `/operators/${operator.id}`)).toMatchObject([
      {
        type: 'alert',
        title: expect.stringContaining('disabled after 3 failures'),
        recipientIds: [ownerUserId],
      },
    ]);

    expect(await operator.edit({ enabled: true })).toMatchObject({ consecutiveFailures: 0 });
    expect((await operator.logged(5))[4].explanation).toBe('mended');
  });

  test('the admins are told when its owner is disabled', () =>
    nocturne.withSetting('AIOperator.MaxConsecutiveFailures', 1, async () => {
      const owner = await nocturne.addUser(['manage-operators'], { [ROOT_ID]: ['read'] });
      const operator = await addOperator(nocturne, iterations(BAD_REQUEST), { enabled: false }, owner);
      await nocturne.ok(nocturne.admin.delete(`/v1/users/${owner.id}`));
      await operator.edit({ enabled: true });
      await operator.logged(1);
      expect(await messagesAbout(nocturne, `/operators/${operator.id}`)).toMatchObject([
        { recipientRight: 'administer' },
      ]);
    }));

  test('a few broken streams do not end an iteration, however short the interval', async () => {
    let calls = 0;
    const script = () => ({ ...finish('ok', LONG), cut: ++calls <= 3 });
    const operator = await addOperator(nocturne, script, { minInterval: 1 });
    expect(await operator.logged(1)).toMatchObject([{ status: 'completed' }]);
  });

  test.each([
    { status: 503, error: 'Overloaded' },
    { status: 429, error: 'You exceeded your current quota', code: 'insufficient_quota' },
    { status: 401, error: 'Incorrect API key' },
  ])('"$error" is not counted, is told once for all operators, and ends by itself', (refusal) =>
    nocturne.withSetting('AI.MaxOutageWait', 0, async () => {
      const before = (await messagesAbout(nocturne, '/admin/providers')).length;
      const told = async () => (await messagesAbout(nocturne, '/admin/providers')).slice(before);
      let down = true;
      const script = () => (down ? refusal : finish('ok'));
      const [first, second] = [await addOperator(nocturne, script), await addOperator(nocturne, script)];
      await Promise.all([first.logged(1), second.logged(1)]);
      await first.next(300);
      expect(await first.next(300)).toMatchObject({ failure: 'provider-outage' });
      expect(await first.get()).toMatchObject({ state: 'waiting', inOutage: true, consecutiveFailures: 0 });
      expect(await told()).toMatchObject([{ type: 'alert', recipientRight: 'administer' }]);

      down = false;
      await nocturne.db.run`update provider_outages set retry_at = now()`;
      for (const operator of [first, second])
        expect(await operator.next(300)).toMatchObject({ status: 'completed' });
      expect((await told()).map(({ type }) => type)).toEqual(['alert', 'informational']);
    }),
  );
});

describe('what wakes it, and what it is told', () => {
  test('the digest tells each change once, recoveries too, and a failed iteration loses none', async () => {
    const node = await nocturne.addHost();
    const operator = await addOperator(nocturne, iterations(finish('ok'), BAD_REQUEST, finish('ok')));
    await operator.logged(1);
    await raise(nocturne, node.id, 'Fan 2 is slow', 'minor');
    await operator.next();
    await operator.next();
    expect(operator.prompt()).toMatch(/"alarms":.*Fan 2 is slow/);

    await operator.next();
    expect(operator.prompt()).toContain('Nothing has changed');
    await clearAlarms(nocturne.db, ['Fan 2 is slow']);
    await operator.next();
    expect(operator.prompt()).toMatch(/"alarmsEnded":.*Fan 2 is slow/);
  });

  test('a major alarm wakes it, no sooner than its minimum interval', async () => {
    const node = await nocturne.addHost();
    const script = iterations(finish('ok', LONG));
    const [rested, tired] = [await addOperator(nocturne, script), await addOperator(nocturne, script)];
    await Promise.all([rested.logged(1), tired.logged(1)]);
    await rested.age(300);
    await raise(nocturne, node.id, 'Power supply failed');

    expect((await rested.logged(2))[1].reason).toBe('alarm');
    expect(rested.prompt()).toContain('Power supply failed');
    expect(tired.requests).toHaveLength(1);
    expect(await tired.sleepSeconds()).toBe(300);
    expect(await tired.next(300)).toMatchObject({ reason: 'alarm' });
    expect(await tired.sleepSeconds()).toBe(3600);
  });

  test('neither a minor alarm wakes it, nor one that its account cannot see', async () => {
    const { admin, db, ok } = nocturne;
    const [seen, unseen] = [await nocturne.addHost(), await nocturne.addHost()];
    const [account] = await db.column<number>`select id from principals where name = 'ai-operator'`;
    await ok(admin.put(`/v1/objects/${seen.id}/grants/${account}`, { rights: ['read'] }));
    await ok(admin.delete(`/v1/objects/1/grants/${account}`));
    try {
      const operator = await addOperator(nocturne, iterations(finish('ok', LONG)));
      await operator.logged(1);
      await operator.age(300);
      await raise(nocturne, seen.id, 'A trifle', 'minor');
      await raise(nocturne, unseen.id, 'Out of sight', 'critical');
      // The process does this too, at a moment that a test cannot see.
      await reactToAlarms(db);
      expect(await operator.sleepSeconds()).toBe(3600);

      await raise(nocturne, seen.id, 'In plain view');
      await operator.logged(2);
      expect(operator.prompt()).toMatch(/In plain view.*A trifle/);
      expect(operator.prompt()).not.toContain('Out of sight');
    } finally {
      await ok(admin.put(`/v1/objects/1/grants/${account}`, { rights: ['read'] }));
    }
  });

  test('a node that the poll finds down wakes it, and it hears of the recovery', () =>
    // With polling off, no real answer comes between the misses.
    nocturne.withSetting('Polling.Interval', 0, async () => {
      const { admin, db, ok } = nocturne;
      const node = await nocturne.addHost();
      await ok(admin.post(`/v1/objects/${node.id}/poll`));
      const operator = await addOperator(nocturne, iterations(finish('ok', LONG)));
      await operator.logged(1);
      await operator.age(300);
      for (let miss = 0; miss < MISSES_FOR_DOWN; miss++) {
        await recordProbes(db, [{ id: node.id, outcome: 'missed', detail: 'no answer' }]);
      }
      expect((await operator.logged(2))[1].reason).toBe('alarm');
      expect(operator.prompt()).toMatch(new RegExp(`"nodesDown":.*${node.name}`));

      await ok(admin.post(`/v1/objects/${node.id}/poll`));
      await operator.next();
      expect(operator.prompt()).toMatch(new RegExp(`"nodesUp":.*${node.name} is up again`));
    }));

  test('at rest it calls no model until something changes, or a full look is due', async () => {
    const node = await nocturne.addHost();
    const operator = await addOperator(nocturne, replies(finish('quiet', { ...LONG, onlyIfChanged: true })));
    await operator.logged(1);
    expect(operator.prompt()).toContain('full look');
    expect(await operator.next()).toMatchObject({ status: 'skipped', reason: 'quiet', runId: null });

    await raise(nocturne, node.id, 'Disk 80% full', 'warning');
    expect(await operator.next()).toMatchObject({ status: 'completed' });
    expect(operator.prompt()).not.toContain('full look');

    // Its own delay would carry it past the sixth hour.
    expect(await operator.next(3.5 * 3600)).toMatchObject({ reason: 'quiet' });
    expect(await operator.next(1800)).toMatchObject({ status: 'completed' });
    expect(operator.prompt()).toMatch(/full look[\s\S]*The estate/);
    expect(operator.requests).toHaveLength(3);
  });

  test('with a watch list it does not rest', async () => {
    const operator = await addOperator(
      nocturne,
      replies(finish('ok', { onlyIfChanged: true, watchList: ['edge-1'] })),
    );
    await operator.logged(1);
    expect(await operator.next()).toMatchObject({ status: 'completed' });
  });
});
