import fc from 'fast-check';
import { raiseEvent } from '../../core/estate/events';
import { blockMayMatch } from '../../features/logs/filter';
import { matcherFor } from '../../features/logs/search-text';
import { pruneLogs } from '../../features/logs/segments';
import { times, useLogApi } from './support';

const { api, ask, messages, plant, addNode, set } = useLogApi();
const ago = (minutes: number) => Date.now() - minutes * 60_000;

async function expireEverything() {
  await api.db.run`update log_segments set written_at = now() - interval '31 days'`;
  await pruneLogs(api.db);
}
beforeEach(expireEverything);

test('a search finds what reading every line would, in blocks and after them', async () => {
  const words = ['Link', 'DOWN', 'Gi0/12', '10.0.0.1', '100%', 'a_b', 'ÜBER', 'back\\slash', 'tab\tbed'];
  const texts = times(2300, (n) => `${words[n % 9]} ${words[Math.floor(n / 300)]} n${n}`);
  await plant(texts.slice(0, 700).map((message) => ({ message })));
  await plant(texts.slice(700).map((message) => ({ message })));
  const word = fc.constantFrom(
    ...words,
    'über',
    'i0/1',
    '%',
    '_',
    'n229',
    'n7',
    '"link down"',
    '"wn gi"',
    'n15|n22',
  );
  const term = fc.tuple(fc.constantFrom('', '', '-'), word).map((parts) => parts.join(''));
  await fc.assert(
    fc.asyncProperty(fc.array(term, { minLength: 1, maxLength: 3 }), async (terms) => {
      const text = terms.join(' ');
      const expected = texts.filter((line) => matcherFor(text)(line.toLowerCase()));
      expect(await messages({ text, limit: 30 })).toEqual(expected.reverse().slice(0, 30));
      expect((await ask('statistics', { text })).total).toBe(expected.length);
    }),
    { seed: 7, numRuns: 30 },
  );
  expect(await messages({ text: '"link link" n27|n18 -n270 -n180' })).toEqual(
    [279, 189, 27, 18].map((n) => `Link Link n${n}`),
  );
});

test('a block is not read for two words that stand only in different kinds of line', async () => {
  await plant(times(1000, (n) => ({ message: n % 2 ? `login ${n} failed` : `peer ${n} established` })));
  const blocksFor = (text: string) => {
    const selection = { text, since: new Date(0), until: new Date(ago(-1)), deadline: Infinity };
    return api.db.run`select from log_blocks where ${blockMayMatch(selection)}`;
  };
  expect([await blocksFor('login failed'), await blocksFor('login established')]).toEqual([1, 0]);
});

test('pages join up across segments', async () => {
  await plant(times(1500, (n) => ({ message: `line ${n}` })));
  await api.db.run`update log_segments set opened_at = now() - interval '25 hours'`;
  await plant(times(1200, (n) => ({ message: `line ${1500 + n}` })));
  const seen: string[] = [];
  for (
    let page = await ask('search', { limit: 700 });
    ;
    page = await ask('search', { limit: 700, after: page.next })
  ) {
    seen.push(...page.items.map(({ message }) => message));
    if (!page.next) break;
  }
  expect(seen.reverse()).toEqual(times(2700, (n) => `line ${n}`));
});

test('each function shows a user only the lines of their nodes, and unmatched lines to readers of the root', async () => {
  const [open, hidden] = [await addNode('open'), await addNode('hidden')];
  await plant(
    times(
      1003,
      (n) =>
        [{ objectId: open, message: 'mine' }, { objectId: hidden, message: 'theirs' }, { message: 'stray' }][
          n % 3
        ]!,
    ),
  );
  await raiseEvent(api.db, { name: 'X', severity: 'major', objectId: hidden, message: 'theirs' });
  const viewer = await api.asUser({ grants: { read: [open] } });
  for (const path of ['search', 'syslog/search', 'events/search', 'patterns', 'correlation']) {
    expect(JSON.stringify(await ask(path, {}, viewer))).not.toMatch(/theirs|stray|hidden/);
    expect(JSON.stringify(await ask(path))).toMatch(/theirs/);
  }
  expect((await ask('statistics', { groupBy: 'object' }, viewer)).groups).toEqual([
    { key: 'open', count: 335 },
  ]);
  await expect(ask('search', { object: 'hidden' }, viewer)).rejects.toThrow('404');
  expect((await viewer.get('/v1/logs')).body.lines).toBeUndefined();
  expect(await messages({ text: 'stray' }, await api.asUser({ grants: { read: [1] } }))).toHaveLength(334);
  expect(await messages({}, await api.asUser())).toEqual([]);
});

test('patterns tell the usual from the new, and find a burst', async () => {
  const users = ['ann', 'bob', 'cy', 'dee', 'eve', 'fay', 'gus'];
  const burstAt = ago(20);
  await plant([
    ...times(1190, (n) => ({
      receivedAt: ago(119.5 - n / 10),
      app: 'sshd',
      message: `Invalid user ${users[n % 7]} from 10.0.0.${n % 250}`,
    })),
    { receivedAt: ago(3), app: 'sshd', message: 'Invalid user newcomer from 10.1.1.1' },
    { receivedAt: ago(90), message: 'Interface Gi0/1 changed state to up' },
    ...times(200, (n) => ({
      receivedAt: burstAt,
      severity: 3,
      message: `Interface Gi0/${n} changed state to down`,
    })),
    { receivedAt: ago(5), severity: 2, message: 'Fan 2 failed' },
  ]);
  const result = await ask('patterns');
  expect(result.frequent.map(({ template }) => template)).toEqual([
    'Invalid user <*> from <*>',
    'Interface <*> changed state to down',
    'Fan <*> failed',
  ]);
  expect(result.new).toMatchObject([
    { example: 'Fan 2 failed', severity: 'critical', count: 1 },
    { count: 200, countBefore: 0 },
  ]);
  expect(result.bursts).toMatchObject([{ severity: 'error', burst: { count: 200, usualCount: 0 } }]);
  expect(Date.parse(result.bursts[0].burst.from)).toBe(Math.floor(burstAt / 60_000) * 60_000);
  expect(result.total + result.totalBefore).toBe(1393);
  expect(await ask('patterns', { since: '-3h' })).toMatchObject({ new: [], notCompared: expect.any(String) });
});

test('a timeline joins the logs in order, and folds repeats', async () => {
  const objectId = await addNode('edge');
  await plant([
    { objectId, receivedAt: ago(9), message: 'too early' },
    { objectId, receivedAt: ago(2), log: 'snmp-traps', severity: 4, code: 'linkDown', message: 'linkDown' },
    ...times(50, (n) => ({ objectId, receivedAt: ago(1), severity: 6, message: `retry ${n}` })),
  ]);
  await raiseEvent(api.db, { name: 'SYS_NODE_DOWN', severity: 'critical', objectId, message: 'down' });
  expect((await ask('correlation', { object: 'edge' })).timeline).toMatchObject([
    { log: 'snmp-traps', count: 1 },
    { message: 'retry 0', count: 50 },
    { log: 'events', code: 'SYS_NODE_DOWN', severity: 'critical' },
  ]);
  expect((await ask('correlation', { object: 'edge', limit: 2 })).linesLeftOut).toBe(50);
  expect((await ask('events/search', { name: 'sys_node_down' })).items).toMatchObject([{ object: 'edge' }]);
  expect((await ask('snmp-traps/search', { trap: 'linkdown' })).items).toHaveLength(1);
  expect((await ask('statistics', { groupBy: 'severity', since: '-5m' })).groups).toEqual([
    { key: 'info', count: 50 },
    { key: 'warning', count: 1 },
  ]);
});

test('a query that runs out of time says so, and can be continued', async () => {
  await plant([{ message: 'there' }]);
  await set('Logs.QuerySeconds', 1);
  const [search, ...others] = await api.db.transaction(async (tx) => {
    await tx.run`lock table log_blocks`;
    return Promise.all(['search', 'statistics', 'patterns', 'correlation'].map((path) => ask(path)));
  });
  await set('Logs.QuerySeconds', 10);
  for (const result of [search, ...others]) expect(result.cutShort).toMatch(/time limit/);
  expect(await messages({ after: search.next })).toEqual(['there']);
});

test.each([
  [{ since: '2031-03-04 09:00' }, /since: .*zone/],
  [{ since: '-1h', until: '-2h' }, /not before/],
  [{ text: 'a '.repeat(21) }, /at most 20 words/],
])('%j is refused', (query, reason) => expect(ask('search', query)).rejects.toThrow(reason));

test('past the limit of size the oldest lines go, and past the limit of age all do', async () => {
  await set('Logs.MaxMegabytes', 1);
  for (let part = 0; part < 8; part++)
    await plant(times(1000, () => ({ message: `part${part} ${'x'.repeat(150)}` })));
  await pruneLogs(api.db);
  expect((await api.admin.get('/v1/logs')).body.megabytes).toBe(1);
  expect(await messages({ text: 'part0' })).toEqual([]);
  expect(await messages({ text: 'part7' })).toHaveLength(1000);
  await expireEverything();
  expect(await api.db.column`select tablename from pg_tables where tablename ~ '^log_.*\\d'`).toEqual([]);
});
