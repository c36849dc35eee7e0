import { Worker } from 'node:worker_threads';
import { JobFailed, SideThread } from '../../core/common/side-thread';
import { evaluateScript, syntaxErrorIn } from '../../features/scripts/evaluate';
import { Sandbox } from '../../features/scripts/sandbox';

const PATIENT = { timeMs: 30_000 };

describe('a pure script', () => {
  test('computes from its input, and logs', async () => {
    const source = 'console.log("used", input); return { share: await (input.used / input.size) }';
    expect(await evaluateScript(source, { used: 1, size: 4 })).toEqual({
      ok: true,
      value: { share: 0.25 },
      log: 'used {"used":1,"size":4}',
    });
  });

  test('has nothing of the host, and nothing of an earlier script', async () => {
    await evaluateScript('globalThis.left = 1; Object.prototype.polluted = 1', null);
    const source =
      'return [typeof process, typeof require, typeof fetch, typeof setTimeout, typeof left, typeof {}.polluted]';
    expect(await evaluateScript(source, null)).toMatchObject({ value: Array(6).fill('undefined') });
  });

  test.each([
    ['const a = 1;\nreturn a.b.c', /^Line 2: TypeError/],
    ['\ncall("alarm-list")', /^Line 2: .*cannot call functions/],
    ['throw "no"', /It threw "no"/],
    ['await new Promise(() => {})', /nothing will resolve/],
    ['return "x".repeat(70000)', /result is longer than the limit of 64,000/],
    ['const f = () => f() + 1; f()', /stack overflow/],
    ['return JSON.parse("[".repeat(1e6))', /stack/],
    ['const all = []; for (;;) all.push(new Uint8Array(2 ** 20))', /memory/],
    ['const all = []; for (;;) all.push({ text: "x".repeat(1000) })', /memory/],
  ])('%j fails clearly, and the next one runs', async (source, error) => {
    expect(await evaluateScript(source, null, PATIENT)).toMatchObject({
      ok: false,
      error: expect.stringMatching(error),
    });
    expect(await evaluateScript('return 1', null, PATIENT)).toMatchObject({ value: 1 });
  });

  test.each([
    'for (;;) try { for (;;); } catch {}',
    'for (;;) await 1',
    'return /(a+)+$/.test("a".repeat(60) + "b")',
    'return Array.prototype.lastIndexOf.call({ length: 2 ** 50 }, 1)',
  ])('%j is stopped, while the event loop turns', async (source) => {
    let turned = false;
    const evaluation = evaluateScript(source, null, { timeMs: 50 });
    setTimeout(() => (turned = true), 10);
    expect(await evaluation).toMatchObject({ ok: false, error: expect.stringContaining('limit of 50 ms') });
    expect(turned).toBe(true);
  });

  test('a long log is cut', async () => {
    const { log } = await evaluateScript('for (let i = 0; i < 5000; i++) log("line", i)', null, PATIENT);
    expect(log).toMatch(/^line 0\n.*\[The rest of the log was dropped.\]$/s);
    expect(log.length).toBeLessThan(16_100);
  });
});

test('a check gives the line of a syntax error, and runs nothing', async () => {
  expect(await syntaxErrorIn('const a = 1;\r\nconst b = ;\r\nreturn a')).toMatch(/^Line 2: SyntaxError/);
  expect(await syntaxErrorIn('if (true) {\n  return 1')).toMatch(/^Line 2: SyntaxError/);
  expect(await syntaxErrorIn('\uFEFFfor (;;); // to the end')).toBeUndefined();
});

describe('a replay', () => {
  const sandbox = new Sandbox();
  const time = Date.parse('2030-07-01T10:00:00Z');
  const pass = (source, answers = [], at = time) =>
    sandbox.run({ source, input: '{}', time: at, answers, ...PATIENT });
  const answer = (text, more = {}) => ({
    name: 'f',
    arguments: '{}',
    ok: true,
    status: 'done',
    text,
    time: time + 5000,
    ...more,
  });

  test('sees the same clock and the same random numbers, in UTC', async () => {
    const source = 'return [Math.random(), new Date().getHours(), Date.now()]';
    const first = await pass(source);
    expect(JSON.parse(first.json).slice(1)).toEqual([10, time]);
    expect(await pass(source)).toEqual(first);
    expect(JSON.parse((await pass(source, [], time + 1)).json)[0]).not.toBe(JSON.parse(first.json)[0]);
  });

  test('has a clock that moves with its calls', async () => {
    expect(await pass('const t = Date.now(); call("f"); return Date.now() - t', [answer('')])).toMatchObject({
      json: '5000',
    });
  });

  test('stops at its first new call, whatever it catches', async () => {
    const source = 'for (let n = 0; ; n++) try { call("f", { n }) } catch {}';
    expect(await pass(source)).toMatchObject({ kind: 'called', call: { name: 'f', arguments: '{"n":0}' } });
  });

  test('gets objects parsed, text as text, and a failure as an error', async () => {
    const source =
      'const got = [call("f"), call("f"), call("f"), callText("f")]; try { call("f") } catch (e) { return [...got, e.status, e.output] }';
    const answers = [
      answer('{"a":1}'),
      answer('42'),
      answer('[ ok ]'),
      answer('[1]'),
      answer('down', { ok: false, status: 'failed' }),
    ];
    expect(JSON.parse((await pass(source, answers)).json)).toEqual([
      { a: 1 },
      '42',
      '[ ok ]',
      '[1]',
      'failed',
      'down',
    ]);
  });

  test.each(['call("g")', 'try { call("f", { other: 1 }) } catch {}', 'return 1'])(
    '%j diverges from the record',
    async (source) => {
      expect(await pass(source, [answer('')])).toMatchObject({
        kind: 'failed',
        error: expect.stringContaining('did not repeat its call 1'),
      });
    },
  );
});

test('a thread that cannot start is not blamed on its job', async () => {
  const thread = new SideThread(() => new Worker('throw new Error("No library")', { eval: true }));
  const error = await thread.run({}, 1000).catch((thrown) => thrown);
  expect([String(error), error instanceof JobFailed]).toEqual([expect.stringContaining('No library'), false]);
});
