import type { Progress } from '../../engine/providers/types';
import { LAB_FORMATS } from '../../lab/model';
import { eventually } from '../support/eventually';
import { ask, continued, labWith, modelsFor, replyTo, run, setUp, user } from './support';

const never = () => new Promise<never>(() => {});

describe.each(LAB_FORMATS)('%s', (format) => {
  test('a wrong key fails at once, naming the provider but not the key', async () => {
    const { lab, models } = await setUp(format, {}, { Token: 'sk-wrong-key' }, { token: 'right' });
    const failure = await ask(models).catch((error) => error);
    expect(failure.kind).toBe('refused');
    expect(failure.message).toMatch(/^Provider "lab" answered 401.*Check its Token$/);
    expect(failure.message).not.toContain('sk-wrong-key');
    expect(lab.refusals).toHaveLength(1);
  });

  test.each([
    [408, 'Timeout', 'outage'],
    [409, 'Busy', 'outage'],
    [429, 'Too many tokens for this context window per minute', 'outage'],
    [503, 'Loading model', 'outage'],
    [529, 'Overloaded', 'outage'],
    [429, 'insufficient_quota', 'refused'],
    [429, 'Budget has been exceeded', 'refused'],
    [400, 'Your credit balance is too low', 'refused'],
    [402, 'Pay first', 'refused'],
    [404, 'No such model', 'refused'],
    [500, 'tools param requires --jinja flag', 'refused'],
    [400, 'Please pass a valid API key', 'refused'],
    [400, 'The prompt was filtered', 'rejected'],
    [504, 'The upstream timed out', 'outage'],
    [413, 'Too big', 'overflow'],
    [429, 'Request too large for this model on tokens per min', 'overflow'],
    [500, 'the request exceeds the available context size', 'overflow'],
    [400, 'The input token count (9) exceeds the maximum', 'overflow'],
  ])('%d "%s" is tried once and is %s', async (status, error, kind) => {
    const { lab, models } = await setUp(format, { status, error });
    await expect(ask(models)).rejects.toMatchObject({
      kind,
      provider: 'lab',
      message: expect.stringContaining(error),
    });
    expect(lab.requests).toHaveLength(1);
  });

  test("a request that is too long is an overflow in the service's own words", async () => {
    const { models } = await setUp(format, {}, {}, { contextWindow: 2000 });
    await expect(ask(models, { messages: [user('x'.repeat(9000))] })).rejects.toMatchObject({
      kind: 'overflow',
    });
  });

  test('an overflow inside a stream is still an overflow', async () => {
    await expect(replyTo(format, { streamError: 'prompt is too long' })).rejects.toMatchObject({
      kind: 'overflow',
    });
  });

  test.each([['<!doctype html>\n<p>Sign in</p>'], ['{"status":"ok"}']])(
    'a URL that answers %j is not waited for',
    async (raw) => {
      await expect(replyTo(format, { raw })).rejects.toMatchObject({
        kind: 'refused',
        message: expect.stringContaining('Check its URL'),
      });
    },
  );

  test('a server that is down is an outage', async () => {
    const { lab, models } = await setUp(format, {});
    await lab.close();
    await expect(ask(models)).rejects.toMatchObject({
      kind: 'outage',
      message: expect.stringContaining('ECONNREFUSED'),
    });
  });

  test('cancelling hangs up, and throws the reason', async () => {
    const cancel = new AbortController();
    const reason = new Error('cancelled by a person');
    const { lab, models } = await setUp(format, () => {
      cancel.abort(reason);
      return never();
    });
    await expect(ask(models, {}, { signal: cancel.signal })).rejects.toBe(reason);
    await eventually(() => lab.requests[0]!.signal.aborted);
  });

  test('the caller can count an endless reply, and cut it', async () => {
    const cancel = new AbortController();
    const seen: Progress[] = [];
    const { lab, models } = await setUp(format, { text: 'word '.repeat(50), endless: true });
    const onProgress = (progress: Progress) =>
      seen.push(progress) && progress.characters > 2000 && cancel.abort('enough');
    await expect(ask(models, {}, { signal: cancel.signal, onProgress })).rejects.toBe('enough');
    expect(seen[0]).toEqual({ provider: 'lab', model: 'scripted', characters: 0, calls: 0 });
    await eventually(() => lab.requests[0]!.signal.aborted);
  });

  test('the calls of a reply that breaks off are counted', async () => {
    const onProgress = jest.fn();
    const { models } = await setUp(format, { calls: [run('a'.repeat(500)), run('b')], cut: true });
    await expect(ask(models, {}, { onProgress })).rejects.toMatchObject({ kind: 'outage' });
    const [{ characters, calls }] = onProgress.mock.lastCall;
    expect([Math.floor(characters / 100), calls]).toEqual([5, 2]);
  });

  test('cancelling in the middle of the text gives no answer', async () => {
    const cancel = new AbortController();
    const { models } = await setUp(format, { text: 'word '.repeat(500) });
    const options = { signal: cancel.signal, onText: () => cancel.abort('stop') };
    await expect(ask(models, {}, options)).rejects.toBe('stop');
  });
});

test('silence for longer than Timeout is an outage', async () => {
  const lab = await labWith(never);
  const failures = LAB_FORMATS.map((format) =>
    ask(modelsFor(lab.configFor(format, { Timeout: 1 }))).catch((error) => error),
  );
  for (const failure of await Promise.all(failures)) {
    expect(failure).toMatchObject({ kind: 'outage', message: expect.stringContaining('silent for 1 s') });
  }
});

test.each([
  [{ 'retry-after': '2' }, 2000],
  [{ 'retry-after': '2', 'retry-after-ms': '150' }, 150],
  [{ 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' }, 3_600_000],
  [{ 'retry-after': 'soon' }, undefined],
  [{ 'retry-after': '-1' }, undefined],
])('%j asks for a wait of %s ms', async (headers, retryAfterMs) => {
  for (const format of LAB_FORMATS) {
    await expect(replyTo(format, { status: 429, headers })).rejects.toMatchObject({
      kind: 'outage',
      retryAfterMs,
    });
  }
});

test.each([
  ['{"error":{"code":401,"message":"No auth"}}', 'refused'],
  ['[{"error":{"code":503,"message":"Busy"}}]', 'outage'],
  ['data: {"object":"error","message":"Bad","type":"BadRequestError"}\n\n', 'rejected'],
  ['error: {"code":400,"message":"exceeds the available context size"}\n\n', 'overflow'],
  ['{"error":{"message":"Provider returned error","metadata":{"raw":"prompt is too long"}}}', 'overflow'],
])('%s in a 200 is %s', async (raw, kind) => {
  await expect(replyTo('chat', { raw })).rejects.toMatchObject({ kind });
});

test('a failed response is judged by its error', async () => {
  const response = { status: 'failed', error: { code: 'insufficient_quota', message: 'No credit' } };
  const raw = `data: ${JSON.stringify({ type: 'response.failed', response })}\n\n`;
  await expect(replyTo('responses', { raw })).rejects.toMatchObject({ kind: 'refused' });
});

describe('an optional part that the server refuses', () => {
  test.each([
    ['chat', 'Unknown field: stream_options', (body: any) => body.stream_options],
    ['chat', 'Cannot use tools with stream', (body: any) => body.stream],
    ['chat', "Use 'max_completion_tokens' instead of 'max_tokens'", (body: any) => body.max_tokens],
    [
      'chat',
      "To use function tools, set reasoning_effort to 'none'",
      (body: any) => body.reasoning_effort !== 'none',
    ],
    ['chat', "Unexpected role 'user' after role 'tool'", (body: any) => body.messages.at(-2).role === 'tool'],
    ['responses', "Unsupported parameter: 'temperature'", (body: any) => 'temperature' in body],
    ['responses', 'Encrypted content is not supported with this model', (body: any) => body.include],
    ['anthropic', 'cache_control: Extra inputs are not permitted', (body: any) => body.cache_control],
  ] as const)('is left out from then on: %s, %s', async (format, error, offends) => {
    const { lab, models } = await setUp(format, ({ body }) =>
      offends(body) ? { status: 400, error } : { text: 'ok' },
    );
    const messages = [
      ...continued([user('Up?')], { text: '', calls: [run('uptime')] } as any),
      user('Well?'),
    ];
    const asked = { messages, temperature: 0.2, maxOutputTokens: 500 };

    expect([(await ask(models, asked)).text, (await ask(models, asked)).text]).toEqual(['ok', 'ok']);
    expect(lab.requests).toHaveLength(3);
  });

  test.each(['chat', 'responses'] as const)(
    '%s: user messages in a row are joined for a template that wants turns',
    async (format) => {
      const { lab, models } = await setUp(format, ({ messages }) =>
        messages.length > 1
          ? { status: 400, error: 'Conversation roles must alternate user/assistant' }
          : { text: 'ok' },
      );
      expect((await ask(models, { messages: [user('One'), user('Two'), user('Three')] })).text).toBe('ok');
      expect(lab.requests.at(-1)!.messages).toEqual([user('One\n\nTwo\n\nThree')]);
    },
  );

  test('is not tried for ever when leaving it out does not help', async () => {
    const { lab, models } = await setUp(
      'chat',
      { status: 400, error: 'bad temperature, stream_options' },
      { Temperature: 1 },
    );
    await expect(ask(models)).rejects.toMatchObject({ kind: 'rejected' });
    expect(lab.requests).toHaveLength(3);
  });
});
