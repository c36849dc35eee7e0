import fc from 'fast-check';
import { raiseEvent } from '../../core/estate/events';
import { groupOldBlocks, LINES_A_BLOCK } from '../../features/logs/blocks';
import type { NewLine } from '../../features/logs/line';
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

describe('with lines in blocks and after them', () => {
  const words = [
    'Link',
    'DOWN',
    'Gi0/12',
    '10.0.0.1',
    '100%',
    'a_b',
    'ÜBER',
    'back\\slash',
    'new\nline',
    '\ue001x',
  ];
  const start = ago(50);
  let lines: (Partial<NewLine> & { message: string; receivedAt: number })[];
  beforeEach(async () => {
    const nodes = await Promise.all(times(5, (n) => addNode(`n${n}-${Date.now()}`)));
    // Each block but the second comes in one moment, so that some groups are counted whole and some are not.
    lines = times(3 * LINES_A_BLOCK + 300, (n) => ({
      receivedAt:
        start + (Math.floor(n / LINES_A_BLOCK) === 1 ? n * 100 : Math.floor(n / LINES_A_BLOCK) * 500_000),
      objectId: n % 40 < 5 ? nodes[n % 40] : undefined,
      host: n % 7 ? `host${n % 23}` : undefined,
      severity: n % 3,
      message: `${words[n % 10]} ${words[Math.floor(n / 1500)]} n${n} port😀${n % 61}${n % 4 ? '' : ' 7'}`,
    }));
    await plant(lines.slice(0, 700));
    await plant(lines.slice(700));
  });

  const matching = (text: string) => {
    const matches = matcherFor(text);
    return lines.filter(({ host, message }) =>
      matches([host, message].filter(Boolean).join(' ').toLowerCase()),
    );
  };
  const countsOf = (keys: unknown[]) =>
    Object.fromEntries([...new Set(keys)].map((key) => [key, keys.filter((other) => other === key).length]));
  const counted = async (query: Record<string, unknown>) =>
    Object.fromEntries(
      (await ask('statistics', { limit: 200, ...query })).groups.map(({ key, count }) => [key, count]),
    );

  test('searches and counts find what reading every line would', async () => {
    const others = [
      'über',
      'i0/1',
      '%',
      'n229',
      'n7',
      'n15|n22',
      'host1',
      'host21',
      '😀17',
      '😀',
      'ort',
      'line',
    ];
    const phrases = ['"link down"', '"wn gi"', '"w\nl"', '"n\n"', '" 7"', '"😀17 "', 'zebra|"down n12"'];
    const word = fc.constantFrom(...words.filter((one) => !one.includes('\n')), ...others, ...phrases);
    const term = fc.tuple(fc.constantFrom('', '', '-'), word).map((parts) => parts.join(''));
    await fc.assert(
      fc.asyncProperty(fc.array(term, { minLength: 1, maxLength: 3 }), async (terms) => {
        const text = terms.join(' ');
        const expected = matching(text);
        const newest = expected.slice(-30).reverse();
        expect(await messages({ text, limit: 30 })).toEqual(newest.map(({ message }) => message));
        expect(await counted({ text, groupBy: 'host' })).toEqual(
          countsOf(expected.map(({ host }) => host ?? null)),
        );
      }),
      { seed: 7, numRuns: 40 },
    );
  });

  test('counts are exact by time, in part of a block, and for one node or host', async () => {
    const since = start + 450_000;
    const { stepSeconds, groups } = await ask('statistics', { since: new Date(since).toISOString() });
    const stepOf = (time: number) => new Date(time - (time % (stepSeconds * 1000))).toISOString();
    expect(Object.fromEntries(groups.map(({ key, count }) => [key, count]))).toEqual(
      countsOf(lines.flatMap(({ receivedAt }) => (receivedAt >= since ? stepOf(receivedAt) : []))),
    );
    const object = lines[1].objectId;
    const ofNode = matching('n1').filter(({ objectId }) => objectId === object);
    expect((await ask('statistics', { object, text: 'n1' })).total).toBe(ofNode.length);
    expect((await ask('statistics', { host: 'HOST2' })).total).toBe(matching('"host2 "').length);
    expect(Object.values(await counted({ groupBy: 'object' }))).toEqual([10_760, 308, 308, 308, 308, 308]);
  });

  test('blocks of release 0.1.0 give the same answers before and after they get their groups', async () => {
    const period = { since: new Date(start).toISOString(), until: new Date().toISOString() };
    const answers = () =>
      Promise.all([ask('patterns', period), ask('search', { ...period, text: 'n229 host1' })]);
    const expected = await answers();
    const groups = () => api.db.column`select log_groups::text from log_groups order by id`;
    const stored = await groups();
    await api.db.run`delete from log_groups`;
    await api.db.run`update log_blocks set is_grouped = false`;
    expect(await answers()).toEqual(expected);
    await groupOldBlocks({ db: api.db, signal: new AbortController().signal });
    expect(await groups()).toEqual(stored);
    expect(await api.db.column`select distinct is_grouped from log_blocks`).toEqual([true]);
  });
});

test('counts of common words read no line, and a search reads only those that have all its words', async () => {
  await plant(
    times(LINES_A_BLOCK, (n) => ({ message: `login of user${n % 2} from rack${n % 3}${n % 2} failed` })),
  );
  // If a line were read, it would no longer match what the index says, or it would match everything.
  await api.db.run`update log_lines set message = 'user0 rack01'`;
  expect((await ask('statistics', { text: 'login failed' })).total).toBe(LINES_A_BLOCK);
  expect(await messages({ text: 'user0 rack01' })).toEqual([]);
});

test('pages join up across segments', async () => {
  await plant(times(4500, (n) => ({ message: `line ${n}` })));
  await api.db.run`update log_segments set opened_at = now() - interval '25 hours'`;
  await plant(times(1200, (n) => ({ message: `line ${4500 + n}` })));
  const seen: string[] = [];
  for (
    let page = await ask('search', { limit: 700 });
    ;
    page = await ask('search', { limit: 700, after: page.next })
  ) {
    seen.push(...page.items.map(({ message }) => message));
    if (!page.next) break;
  }
  expect(seen.reverse()).toEqual(times(5700, (n) => `line ${n}`));
});

test('each function shows a user only the lines of their nodes, and unmatched lines to readers of the root', async () => {
  const [open, hidden] = [await addNode('open'), await addNode('hidden')];
  await plant(
    times(
      4003,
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
    { key: 'open', count: 1335 },
  ]);
  await expect(ask('search', { object: 'hidden' }, viewer)).rejects.toThrow('404');
  expect((await viewer.get('/v1/logs')).body.lines).toBeUndefined();
  expect(await messages({ text: 'stray' }, await api.asUser({ grants: { read: [1] } }))).toHaveLength(1000);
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
