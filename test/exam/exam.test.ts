import { causesIn } from '../../bench/exam/holmes';
import { Conversation, startRelay } from '../../bench/exam/relay';
import type { Cause } from '../../engine/loop/causes';
import { planCases } from '../../lab/exam/cases';
import { FAULT_KINDS } from '../../lab/exam/catalog';
import { allFlows } from '../../lab/exam/flows';
import { scoreFinding, scoreSuspects, type Truth } from '../../lab/exam/score';
import { buildTopology } from '../../lab/exam/topology';

describe('the cases', () => {
  test.each([
    ['small', 13],
    ['medium', 30],
    ['large', 60],
  ] as const)('every kind of fault fits the %s network of %i nodes', (size, nodes) => {
    const topology = buildTopology(size);
    const flows = allFlows(topology);
    expect(topology.routers.length + topology.hosts.length).toBe(nodes);
    expect(FAULT_KINDS.filter(({ fits }) => fits && !flows.some((flow) => fits(flow, topology)))).toEqual([]);
  });

  test('a fifth are healthy, a fifth have no history, and a tenth have two faults', () => {
    const plans = planCases({ seed: 'a', cases: 100 });
    expect(plans.filter(({ fault }) => !fault)).toHaveLength(20);
    expect(plans.filter(({ history }) => !history)).toHaveLength(20);
    expect(plans.filter(({ second }) => second.length > 0)).toHaveLength(10);
  });

  test('a whole series uses every kind, and a shorter one is its start', () => {
    const plans = planCases({ seed: 'a' });
    expect(new Set(plans.flatMap(({ fault }) => fault?.name ?? [])).size).toBe(FAULT_KINDS.length);
    expect(planCases({ seed: 'a', cases: 7 })).toEqual(plans.slice(0, 7));
    expect(planCases({ seed: 'b', cases: 7 }).map(({ fault }) => fault)).not.toEqual(
      plans.slice(0, 7).map(({ fault }) => fault),
    );
  });

  test('kinds are chosen by name or family, and an unknown one is refused', () => {
    const names = planCases({ seed: 'a', kinds: ['disk-full', 'healthy'] }).map(({ fault }) => fault?.name);
    expect(names.sort()).toEqual(['disk-full', undefined]);
    expect(new Set(planCases({ seed: 'a', kinds: ['ospf'] }).map(({ fault }) => fault?.family))).toEqual(
      new Set(['ospf']),
    );
    expect(() => planCases({ seed: 'a', kinds: ['osfp'] })).toThrow('"osfp" is no kind of fault');
  });
});

describe('scoring', () => {
  const truth = (kinds: Truth['kinds'], ...places: Truth['places']): Truth => ({
    fault: '',
    unseen: false,
    noSetting: false,
    kinds,
    places,
  });
  const mtu = truth(
    ['mtu'],
    { node: 'leaf1', components: ['eth1', '10.0.1.1'] },
    { node: 'spine1', components: ['eth0'] },
  );
  const disk = truth(['resources'], { node: 'web1', components: ['/var/lib/nginx'] });
  const said = (node: string, component: string, kind: Cause['kind'] = 'mtu'): Cause => ({
    node,
    component,
    kind,
  });
  const full = said('web1', 'the mount /var/lib/nginx/body', 'resources');

  test.each([
    ['one end', [said('Leaf1', 'interface eth1')], 3],
    ['the other end', [said('spine1', 'eth0')], 3],
    ['both ends', [said('leaf1', 'neighbor 10.0.1.1.'), said('spine1', 'eth0')], 3],
    ['the wrong kind', [said('leaf1', 'eth1', 'link-down')], 2],
    ['a longer name', [said('leaf1', 'eth10')], 1],
    ['a longer address', [said('leaf1', '10.0.1.11')], 1],
    ["the other end's port", [said('leaf1', 'eth0')], 1],
    ['an innocent node too', [said('leaf1', 'eth1'), said('core1', 'eth0')], 0],
    ['nothing wrong', [], 0],
    ['no finding', null, 0],
  ])('a finding with %s', (_, causes, levels) => {
    expect(scoreFinding(causes, [mtu])).toEqual({
      node: levels > 0,
      component: levels > 1,
      right: levels > 2,
    });
  });

  test('two faults must both be found, and a healthy network must be called so', () => {
    expect(scoreFinding([full], [mtu, disk]).right).toBe(false);
    expect(scoreFinding([full, said('leaf1', 'eth1')], [mtu, disk]).right).toBe(true);
    expect([[], null, [full]].map((causes) => scoreFinding(causes, []).right)).toEqual([true, false, false]);
  });

  test('only the first three suspects count', () => {
    const other = said('core1', 'eth0');
    expect(scoreSuspects([[other, other, full]], [disk]).right).toBe(true);
    expect(scoreSuspects([[other, other, other, full]], [disk]).right).toBe(false);
    expect([scoreSuspects([[]], []).right, scoreSuspects([[other]], []).right]).toEqual([true, false]);
  });

  test("a baseline's finding is the last JSON in its answer", () => {
    expect(
      causesIn(`Not {"causes": []} but:\n\`\`\`json\n${JSON.stringify({ causes: [full] })}\n\`\`\``),
    ).toEqual([full]);
    expect(causesIn('It is the disk.')).toBeNull();
  });
});

test('the relay holds a request until it is answered, and shows only what is new', async () => {
  const conversation = new Conversation();
  const [model, relay] = await Promise.all([conversation.serve(), startRelay([conversation], 0)]);
  const ask = (...messages: object[]) =>
    fetch(`${model.url}/v1/chat/completions`, {
      method: 'POST',
      body: JSON.stringify({ model: 'any', messages }),
    });
  const answer = async (body?: string) =>
    (await fetch(`${relay.url}/${conversation.id}`, body ? { method: 'POST', body } : {})).text();
  try {
    const question = { role: 'user', content: 'Why?' };
    const first = ask(question);
    expect(await answer()).toContain('Why?');
    expect(await answer('{"txet": "Hm."}')).toContain('The reply was not taken');
    const next = answer('{"text": "Because."}');
    const { choices, usage }: any = await (await first).json();
    expect([choices[0].message.content, usage.prompt_tokens]).toEqual([
      'Because.',
      conversation.usage.inputTokens,
    ]);

    const second = ask(question, { role: 'assistant', content: 'Because.' }, question);
    expect(await next).toMatch(/^=== USER ===\nWhy\?\n\nReply with JSON/);
    const last = answer('{"text": "Still."}');
    await second;
    conversation.end();
    expect([await last, conversation.usage.modelCalls]).toEqual([expect.stringContaining('FINISHED'), 2]);
  } finally {
    relay.close();
    await model.close();
  }
});
