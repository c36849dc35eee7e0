import fc from 'fast-check';
import { type Bend, LAB_FORMATS } from '../../lab/model';
import { ask, continued, replyTo, run, setUp, user } from './support';

const BENDS: Bend[] = [
  'object-arguments',
  'whole-reply',
  'keep-alives',
  'no-terminator',
  'no-index',
  'same-index',
  'repeated-name',
  'content-parts',
];
const calls = [run('uptime'), { name: 'list', arguments: {} }, run('echo "{}" }'), run('df -h')];

describe.each(LAB_FORMATS)('%s', (format) => {
  test('every mix of bendings reads like a clean reply', async () => {
    let bend: Bend[] = [];
    let id: string | null | undefined;
    const { models } = await setUp(format, () => ({
      text: 'Looking now.',
      calls: calls.map((call) => ({ ...call, id })),
      bend,
    }));
    const ids = fc.constantFrom(undefined, 'same', null);
    await fc.assert(
      fc.asyncProperty(fc.subarray(BENDS.filter((each) => each !== 'whole-reply')), ids, async (...drawn) => {
        [bend, id] = drawn;
        const reply = await ask(models);
        expect([reply.text, reply.calls]).toEqual(['Looking now.', calls]);
      }),
      { seed: 3, numRuns: 40, examples: BENDS.map((each) => [[each], null] as any) },
    );
  });

  test.each([['stop'], ['end_turn'], ['eos'], [null]])(
    'calls count whatever the finish reason (%s)',
    async (finishReason) => {
      expect(await replyTo(format, { calls, finishReason })).toMatchObject({ calls, stop: 'done' });
    },
  );

  test.each([
    ['', {}],
    [' \n', {}],
    ['null', {}],
    [JSON.stringify('{"command":"uptime"}'), { command: 'uptime' }],
    ['{"command":"a\\u0000b\\ud83d"}', { command: 'a\uFFFDb\uFFFD' }],
  ])('arguments %j are read', async (given, expected) => {
    const reply = await replyTo(format, { calls: [{ name: 'run', arguments: given }] });
    expect(reply.calls).toEqual([{ name: 'run', arguments: expected }]);
  });

  test.each([
    ['{"command":"no interface Vlan1', 'cut-off'],
    ['{"command":"reload"', 'cut-off'],
    ['{"command":', 'cut-off'],
    ["{'command':'reload'}", 'malformed'],
    ['{"command":"a"}{"command":"b"}', 'malformed'],
    ['["reload"]', 'malformed'],
    ['"reload"', 'malformed'],
    [`{"a":${'['.repeat(20_000)}${']'.repeat(20_000)}}`, 'malformed'],
  ])('broken arguments are not repaired, and the next request is accepted (%#)', async (given, defect) => {
    const { lab, models } = await setUp(format, { calls: [{ name: 'run', arguments: given }] });
    const reply = await ask(models);
    expect(reply.calls).toEqual([{ name: 'run', arguments: {}, defect }]);

    await ask(models, { messages: continued([user('Is web-1 up?')], reply) });
    expect(lab.refusals).toEqual([]);
  });

  test.each([[''], ['{"command":"no interface Vlan1"}']])(
    'the last call before the token limit is cut off, even as %j',
    async (given) => {
      const reply = await replyTo(format, {
        calls: [run('uptime'), { name: 'run', arguments: given }],
        stop: 'length',
      });
      expect(reply.stop).toBe('length');
      expect(reply.calls).toEqual([run('uptime'), { name: 'run', arguments: {}, defect: 'cut-off' }]);
    },
  );

  test.each([
    ['<think>Is it?\nYes.</think>\n\nIt is up.', 'It is up.'],
    ['<think>Is it', ''],
    ['Is it?\n</think>\n\nIt is up.', 'It is up.'],
    ['The log says "</think>" twice.', 'The log says "</think>" twice.'],
    ['a\0b\ud83d', 'a\uFFFDb\uFFFD'],
  ])('the text %j is cleaned', async (text, expected) => {
    expect((await replyTo(format, { text })).text).toBe(expected);
  });

  test('thinking in the text is not shown while it streams', async () => {
    const { models } = await setUp(format, { text: '<think>Let me see about that.</think>It is up.' });
    const seen: string[] = [];
    await ask(models, {}, { onText: (soFar: string) => seen.push(soFar) });
    expect(seen.filter((soFar) => !'It is up.'.startsWith(soFar))).toEqual([]);
    expect(seen.at(-1)).toBe('It is up.');
  });

  test.each([[null], [{ inputTokens: 0, outputTokens: 0 }]])('usage of %j is estimated', async (usage) => {
    const { models } = await setUp(format, { text: 'word '.repeat(400), usage });
    const reply = await ask(models, { messages: [user('line '.repeat(4000))] });
    expect(reply.usage.inputTokens).toBeGreaterThan(5000);
    expect(reply.usage.inputTokens).toBeLessThan(7000);
    expect(reply.usage.outputTokens).toBeGreaterThan(500);
  });

  test.each([
    [{ cut: true }],
    [{ cut: 'reset' }],
    [{ streamError: 'Overloaded' }],
    [{ streamError: 'Overloaded', bend: ['whole-reply'] }],
    [{ raw: '' }],
    [{ raw: 'data: [DONE]\n\n' }],
    [{ raw: 'data: {"choices":[{"delta":{"content":"Hal' }],
    [{ raw: 'event: error\ndata: upstream went away\n\n' }],
  ] as const)('%j is an outage, not half an answer', async (fault) => {
    await expect(replyTo(format, { text: 'All is', calls, ...(fault as any) })).rejects.toMatchObject({
      kind: 'outage',
    });
  });
});

test.each(['chat', 'responses', 'anthropic', 'mistral'] as const)(
  '%s: no call of a refused reply is kept',
  async (format) => {
    expect(await replyTo(format, { calls, stop: 'refusal' })).toMatchObject({ stop: 'refusal', calls: [] });
  },
);

test.each([
  ['pause_turn', { stop: 'paused' }],
  ['model_context_window_exceeded', { stop: 'length', calls: [{ defect: 'cut-off' }] }],
  ['schema_enforcement_failed', { calls: [{ arguments: {}, defect: 'malformed' }] }],
])("Anthropic's stop reason %s", async (finishReason, expected) => {
  expect(await replyTo('anthropic', { calls: [run('uptime')], finishReason })).toMatchObject(expected);
});

describe('Chat Completions', () => {
  const stream = (...deltas: object[]) => ({
    raw: [...deltas.map((delta) => JSON.stringify({ choices: [{ delta }] })), '[DONE]']
      .map((data) => `data:${data}\r\n\r\n`)
      .join(''),
  });
  const piece = (index: number, id: string | undefined, name: string | undefined, text: string) => ({
    tool_calls: [{ index, id, function: { name, arguments: text } }],
  });
  const none = undefined;

  test.each([
    ['a name in pieces', [piece(0, 'a', 'r', ''), piece(0, none, 'un', '{"command":"x"}')]],
    ['a new id on each piece', [piece(0, 'a', 'run', '{"comm'), piece(0, 'b', none, 'and":"x"}')]],
    ['a new index on each piece', [piece(0, 'a', 'run', '{"comm'), piece(1, none, none, 'and":"x"}')]],
    ['"{}" before the arguments', [piece(0, 'a', 'run', '{}'), piece(0, none, none, '{"command":"x"}')]],
    ['the name after the arguments', [piece(0, 'a', none, '{"command":"x"}'), piece(0, none, 'run', '')]],
    [
      'the call repeated at its end',
      [piece(0, 'a', 'run', '{"command":"x"}'), piece(0, 'a', 'run', '{"command":"x"}')],
    ],
    ['an empty call after it', [piece(0, 'a', 'run', '{"command":"x"}'), piece(1, 'b', '', '')]],
  ])('%s makes one call', async (_, deltas) => {
    expect((await replyTo('chat', stream(...deltas))).calls).toEqual([run('x')]);
  });

  test('interleaved calls are kept apart', async () => {
    const open = '{"command":';
    const deltas = [
      piece(0, 'a', 'run', open),
      piece(1, 'b', 'run', open),
      piece(0, none, none, '"x"}'),
      piece(1, none, none, '"y"}'),
    ];
    expect((await replyTo('chat', stream(...deltas))).calls).toEqual([run('x'), run('y')]);
  });

  test('signed reasoning from OpenRouter and Gemini goes back whole, with the ids it names', async () => {
    const detail = (fields: object) => ({
      reasoning_details: [{ type: 'reasoning.text', index: 0, ...fields }],
    });
    const call = {
      id: 'tool_7',
      function: { name: 'run', arguments: '{}' },
      extra_content: { google: { thought_signature: 'g' } },
    };
    const { lab, models } = await setUp(
      'chat',
      stream(detail({ text: 'Is ' }), detail({ text: 'it?' }), detail({ signature: 's' }), {
        tool_calls: [call],
      }),
    );
    await ask(models, { messages: continued([user('Up?')], await ask(models)) });

    expect((lab.requests[1]!.body.messages as object[]).slice(2)).toMatchObject([
      { ...detail({ text: 'Is it?', signature: 's' }), tool_calls: [call] },
      { tool_call_id: 'tool_7' },
    ]);
  });

  test.each([
    [{ text: 'All is', finishReason: 'error' }],
    [{ text: 'All is', finishReason: null, bend: ['no-terminator' as const] }],
  ])('%j is an outage', async (reply) => {
    await expect(replyTo('chat', reply)).rejects.toMatchObject({ kind: 'outage' });
  });
});

test.each(LAB_FORMATS)('%s: a stream cut at any point is an outage or the whole answer', async (format) => {
  let raw: string | undefined;
  const { lab, models } = await setUp(format, () => ({ text: 'Looking now.', calls, raw }));
  await ask(models);
  const url = /URL = (.*)/.exec(lab.configFor(format))![1]!;
  const headers = { 'anthropic-version': '2023-06-01' };
  const whole = await (
    await fetch(url, { method: 'POST', headers, body: JSON.stringify(lab.requests[0]!.body) })
  ).text();
  const lineEnds = [...whole.matchAll(/}\n/g)].map(({ index }) => [index + 2] as [number]);

  await fc.assert(
    fc.asyncProperty(fc.nat(whole.length), async (length) => {
      raw = whole.slice(0, length);
      const outcome = await ask(models).then(
        (reply) => [reply.text, reply.calls],
        (error) => error.kind,
      );
      expect(['outage', ['Looking now.', calls]]).toContainEqual(outcome);
    }),
    { seed: 9, numRuns: lineEnds.length + 20, examples: lineEnds },
  );
});
