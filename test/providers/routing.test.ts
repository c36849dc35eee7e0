import { register } from 'prom-client';
import { Leases } from '../../core/store/leases';
import { parseConfig } from '../../engine/providers/config';
import { createModels } from '../../engine/providers/models';
import { type ModelChoice, type Models, SLOTS } from '../../engine/providers/types';
import type { LabReply } from '../../lab/model';
import { createDatabase } from '../support/database';
import { ask, closedAfterTest, labWith, modelsFor, request } from './support';

let database;
beforeAll(async () => {
  database = await createDatabase();
});
afterAll(() => database.drop());

const complete = (models: Models, choice: ModelChoice) =>
  models.complete(choice, request(), { signal: new AbortController().signal });

test('a slot without a provider goes to the default, but the guard only to fast', async () => {
  const lab = await labWith({ text: 'ok' });
  const main = lab.configFor('chat', {}, 'main');
  const both = modelsFor(main + lab.configFor('ollama', { Slots: 'fast, background' }, 'small'));
  const answered = await Promise.all(SLOTS.map(async (slot) => (await complete(both, { slot })).provider));

  expect(answered).toEqual(['main', 'main', 'small', 'main', 'main', 'small', 'small']);
  expect(SLOTS.filter((slot) => !modelsFor(main).serves(slot))).toEqual(['guard']);
  await expect(complete(modelsFor(main), { slot: 'guard' })).rejects.toMatchObject({ kind: 'refused' });
  expect(await complete(both, { slot: 'fast', provider: 'MAIN', model: 'big' })).toMatchObject({
    provider: 'main',
    model: 'big',
  });
  await expect(complete(both, { slot: 'fast', provider: 'gone' })).rejects.toThrow(
    'The providers are: main, small',
  );
});

test('with no provider, a call says how to add one', async () => {
  await expect(ask(modelsFor(''))).rejects.toMatchObject({
    kind: 'refused',
    message: expect.stringContaining('nocturne provider create'),
  });
});

describe('failover', () => {
  async function pair(
    first: LabReply,
    second: LabReply,
    keys: Record<string, string> = { Fallback: 'spare' },
  ) {
    const lab = await labWith(({ format }) => (format === 'anthropic' ? first : second));
    const spare = lab.configFor('chat', { Model: 'small', Fallback: 'main' }, 'spare');
    return { lab, models: modelsFor(lab.configFor('anthropic', keys, 'main') + spare) };
  }

  test('an outage goes to the named fallback, with its own model, and the text starts again', async () => {
    const { models } = await pair({ text: 'Half', streamError: 'Overloaded' }, { text: 'Whole' });
    const seen: string[] = [];
    const options = { signal: new AbortController().signal, onText: (text: string) => seen.push(text) };
    register.resetMetrics();

    const reply = await models.complete({ slot: 'default', model: 'big' }, request(), options);

    expect(reply).toMatchObject({ provider: 'spare', model: 'small', text: 'Whole' });
    expect(seen).toEqual(['Half', '', 'Whole']);
    const metrics = await register.metrics();
    expect(metrics).toContain('nocturne_model_requests_total{provider="main",outcome="outage"} 1');
    expect(metrics).toContain('nocturne_model_failovers_total{provider="main",fallback="spare"} 1');
    expect(metrics).toContain(
      `nocturne_model_tokens_total{provider="spare",kind="input"} ${reply.usage.inputTokens}`,
    );
  });

  test.each([
    ['without a Fallback key', { status: 503 }, {}, 'outage'],
    ['for a bad request', { status: 400 }, undefined, 'rejected'],
    ['for an overflow', { overflow: true }, undefined, 'overflow'],
  ])('does not happen %s', async (_, fault, keys, kind) => {
    const { lab, models } = await pair(fault, { text: 'ok' }, keys);
    await expect(ask(models)).rejects.toMatchObject({ kind, provider: 'main' });
    expect(lab.requests).toHaveLength(1);
  });

  test('a provider without credit goes to its fallback', async () => {
    const { models } = await pair({ status: 402 }, { text: 'ok' });
    expect(await ask(models)).toMatchObject({ provider: 'spare' });
  });

  test.each([[503], [401]])('when the fallback answers %d, the first is still waited for', async (status) => {
    const { lab, models } = await pair({ status: 429, headers: { 'retry-after': '3' } }, { status });
    const message = expect.stringMatching(/"main".*"spare"/);
    await expect(ask(models)).rejects.toMatchObject({
      kind: 'outage',
      provider: 'main',
      retryAfterMs: 3000,
      message,
    });
    expect(lab.requests).toHaveLength(2);
  });
});

test('MaxConcurrency holds across workers', async () => {
  let active = 0;
  let most = 0;
  const waiting: (() => void)[] = [];
  // Replies go out in pairs, so a third call would have to be in flight beside two others.
  const lab = await labWith(async () => {
    most = Math.max(most, ++active);
    await new Promise<void>((resolve) => {
      if (waiting.push(resolve) === 2) for (const release of waiting.splice(0)) release();
    });
    return { text: 'word '.repeat(300) };
  });
  const config = parseConfig(lab.configFor('chat', { MaxConcurrency: 2 }), {});
  const workers = [1, 2].map(() => createModels(config, closedAfterTest(new Leases(database.url))));
  const whenWritten = { onText: (text: string) => text.length === 1500 && active-- };

  await Promise.all(workers.flatMap((models) => [1, 2, 3].map(() => ask(models, {}, whenWritten))));

  expect(most).toBe(2);
});
