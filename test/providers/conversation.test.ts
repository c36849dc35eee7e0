import fc from 'fast-check';
import { parseConfig } from '../../engine/providers/config';
import { WIRE_FORMATS } from '../../engine/providers/formats';
import type { Message } from '../../engine/providers/types';
import { LAB_FORMATS } from '../../lab/model';
import { ask, continued, labWith, modelsFor, RUN, request, run, setUp, user } from './support';

const start = [user('Is web-1 up?')];
const twoCalls = { text: 'Looking.', thinking: 'Two things to check.', calls: [run('uptime'), run('df -h')] };

describe.each(LAB_FORMATS)('%s', (format) => {
  test('streams text and reports calls and usage', async () => {
    const usage = {
      inputTokens: 900,
      outputTokens: 40,
      cachedTokens: format === 'ollama' ? 0 : 800,
      ...(['anthropic', 'chat'].includes(format) && { cacheWriteTokens: 60 }),
    };
    const text = 'Café 🙂🙂🙂🙂 is up, and has been for days.';
    const { lab, models } = await setUp(format, { ...twoCalls, text, usage }, {}, { token: 'lab-key' });
    const seen: string[] = [];

    const reply = await ask(models, {}, { onText: (soFar: string) => seen.push(soFar) });

    expect(reply).toMatchObject({ provider: 'lab', model: 'scripted', text, stop: 'done', usage });
    expect(reply.calls).toEqual(twoCalls.calls);
    expect(seen.length).toBeGreaterThan(3);
    expect(seen.at(-1)).toBe(text);
    expect(lab.requests).toMatchObject([
      { format, system: 'You look after servers.', messages: start, tools: ['run'] },
    ]);
  });

  test('each request extends the last byte for byte', async () => {
    const { lab, models } = await setUp(format, ({ messages }) =>
      messages.length === 4 ? { text: 'Up.' } : twoCalls,
    );
    let messages = start;
    for (let step = 0; step < 5; step++) {
      messages = continued(messages, await ask(models, { messages }));
      if (step % 2 === 1) messages.push(user('And now?'));
    }
    const sent = lab.requests.map(({ body }) => JSON.stringify(body));
    for (let step = 1; step < 5; step++)
      expect(sent[step]!.startsWith(sent[step - 1]!.slice(0, -2))).toBe(true);
    expect(lab.refusals).toEqual([]);
  });

  test('any history is accepted, and its body extends that of its beginning', async () => {
    const { lab, models } = await setUp(format, { text: 'ok' });
    const provider = parseConfig(lab.configFor(format), {}).providers[0]!;
    const target = { provider, model: 'scripted', quirks: new Set<never>() };
    const bodyOf = (messages: Message[]) =>
      JSON.stringify(WIRE_FORMATS[format].body(request({ messages }), target));
    const text = fc.oneof(fc.constantFrom('', ' ', 'a\0b\ud83d'), fc.string({ unit: 'binary' }));
    const calls = fc.array(fc.record({ name: text, arguments: fc.record({ command: text }) }), {
      maxLength: 3,
    });
    const turns = fc.array(fc.record({ text, calls, said: fc.option(text) }), { maxLength: 4 });

    await fc.assert(
      fc.asyncProperty(turns, async (history) => {
        let messages = start;
        for (const turn of history) {
          const before = bodyOf(messages);
          messages = continued(messages, turn as any);
          if (turn.said !== null || turn.calls.length === 0) messages.push(user(turn.said ?? ''));
          expect(bodyOf(messages).startsWith(before.slice(0, -2))).toBe(true);
        }
        expect((await ask(models, { messages })).text).toBe('ok');
      }),
      { seed: 7, numRuns: 20 },
    );
    expect(lab.refusals).toEqual([]);
  });

  test.each([['same'], [null]])('calls that all have the id %s each get their own result', async (id) => {
    const { lab, models } = await setUp(format, {
      ...twoCalls,
      calls: twoCalls.calls.map((call) => ({ ...call, id })),
    });
    let messages = start;
    for (let step = 0; step < 3; step++) messages = continued(messages, await ask(models, { messages }));

    const results = lab.requests[2]!.messages.filter(({ role }) => role === 'tool');
    expect(results.map(({ text }) => text)).toEqual(['result 10', 'result 11', 'result 40', 'result 41']);
    expect(lab.refusals).toEqual([]);
  });

  test.each(LAB_FORMATS)('a conversation carries on at another provider that speaks %s', async (next) => {
    const lab = await labWith(twoCalls);
    const messages = continued(start, await ask(modelsFor(lab.configFor(format))));
    await ask(modelsFor(lab.configFor(next, {}, 'other')), { messages: [...messages, user('Go on.')] });

    expect(JSON.stringify(lab.requests[1]!.body)).not.toMatch(/Two things|signature|"encrypted_content"/);
    expect(lab.refusals).toEqual([]);
  });
});

describe('reasoning', () => {
  test("Gemini takes over another model's calls, and its thinking is counted", async () => {
    const usage = { prompt_tokens: 100, completion_tokens: 5, total_tokens: 405 };
    const raw = JSON.stringify({ choices: [{ message: { content: 'Up.' } }], usage });
    const { lab, models } = await setUp('chat', { raw }, { Type: 'gemini' });
    const reply = await ask(models, { messages: continued(start, twoCalls as any) });

    expect(reply.usage.outputTokens).toBe(305);
    expect(
      (lab.requests[0]!.body.messages as any)[2].tool_calls.map((call: any) => call.extra_content),
    ).toEqual([{ google: { thought_signature: 'skip_thought_signature_validator' } }, undefined]);
  });

  const carries = (body: unknown) => /Two things to check|"encrypted_content"/.test(JSON.stringify(body));

  test.each(['chat', 'responses', 'anthropic', 'ollama'] as const)(
    '%s returns it to its own model only',
    async (format) => {
      const { lab, models } = await setUp(format, twoCalls);
      const messages = continued(start, await ask(models));
      await ask(models, { messages });
      await models.complete({ slot: 'default', model: 'other' }, request({ messages }), {
        signal: new AbortController().signal,
      });

      expect(lab.requests.map(({ body }) => carries(body))).toEqual([false, true, false]);
    },
  );

  test.each([
    ['the tools change', { tools: [RUN, { ...RUN, name: 'ping' }] }, start],
    ['the prompt changes', { system: 'You look after routers.' }, start],
    ['an earlier message is shortened', {}, [user('Up?')]],
  ])('Anthropic gets only the thinking that is still valid after %s', async (_, change, beginning) => {
    const { lab, models } = await setUp('anthropic', twoCalls);
    let messages = [...beginning, ...continued(start, await ask(models)).slice(1)];
    for (let step = 0; step < 3; step++)
      messages = continued(messages, await ask(models, { ...change, messages }));

    const thoughts = lab.requests.map(({ body }) => JSON.stringify(body).split('"signature"').length - 1);
    expect(thoughts).toEqual([0, 0, 1, 2]);
    expect(lab.refusals).toEqual([]);
  });

  test.each(['anthropic', 'responses'] as const)(
    '%s does without it when it was signed for another account',
    async (format) => {
      const { lab, models } = await setUp(format, twoCalls);
      const stored = JSON.stringify(continued(start, await ask(models)));
      const messages = JSON.parse(stored.replace(/("(signature|encrypted_content)":")/, '$1other'));

      expect((await ask(models, { messages })).calls).toHaveLength(2);
      expect(lab.refusals).toHaveLength(1);
    },
  );
});

test.each([
  [
    'anthropic',
    {},
    {
      cache_control: { type: 'ephemeral' },
      system: [{ cache_control: { type: 'ephemeral' } }],
      max_tokens: 32_000,
    },
  ],
  ['anthropic', { ContextSize: 200000 }, { max_tokens: 64000 }],
  ['responses', {}, { store: false, prompt_cache_key: expect.any(String), tools: [{ strict: false }] }],
  ['chat', { Type: 'openrouter', Model: 'anthropic/claude' }, { cache_control: { type: 'ephemeral' } }],
  [
    'chat',
    { Temperature: 0, TopP: 3 },
    { temperature: 0, top_p: 1, stream_options: { include_usage: true } },
  ],
  ['ollama', { ContextSize: 16384 }, { truncate: false, shift: false, options: { num_ctx: 16384 } }],
] as const)('%s with %j sends its settings', async (format, keys, expected) => {
  const { lab, models } = await setUp(format, { text: 'ok' }, keys);
  await ask(models);
  expect(lab.requests[0]!.body).toMatchObject(expected);
});
