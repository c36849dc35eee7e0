import { existsSync, readFileSync } from 'node:fs';
import { Sandbox } from '../../features/scripts/sandbox';
import { LIMITS } from '../../scripts/reference/limits-table';
import { ELSEWHERE } from './elsewhere';
import { OUTSIDE_PROBES } from './outside';
import { RUN_PROBES, stepAfter } from './runs';
import { STORED_PROBES } from './stored';
import { TEXT_PROBES } from './text';

const PROBES = { ...TEXT_PROBES, ...STORED_PROBES, ...RUN_PROBES, ...OUTSIDE_PROBES };
const UNITS = { KiB: 1024, MiB: 1024 ** 2, s: 1000 };

/** Each number and message that is tested is the one that the reference shows. */
const ROWS = Object.values(LIMITS)
  .flat()
  .map(([what, limit, pastIt]) => {
    const [digits = '', unit = ''] = limit.replaceAll(',', '').split(' ');
    return { what, limit: Number(digits) * (UNITS[unit] ?? 1), message: /"(.+)"/.exec(pastIt)?.[1] };
  });

test('the reference lists the limits that are tested here', () => {
  expect(ROWS.map(({ what }) => what).sort()).toEqual(Object.keys({ ...PROBES, ...ELSEWHERE }).sort());
});

test.each(ROWS.filter(({ what }) => what in PROBES))('$what: $limit, and no more', async (row) => {
  const probe = async (count: number) => PROBES[row.what]!(count);
  await probe(row.limit);
  expect(row.message).toBeDefined();
  await expect(probe(row.limit + 1)).rejects.toThrow(row.message);
});

test.each(ROWS.filter(({ what }) => what in ELSEWHERE))('$what: $limit in the code', ({ what, limit }) => {
  const [source, name, testFile, words] = ELSEWHERE[what]!;
  const [, product = ''] =
    new RegExp(`\\b${name}(?: =|:) ([\\d_ *]+)`).exec(readFileSync(source, 'utf8')) ?? [];
  const factors = product
    .replace(/2 \*\* (\d+)/, (_, power) => `${2 ** power}`)
    .replaceAll('_', '')
    .split('*');
  expect(factors.reduce((total, factor) => total * Number(factor), 1)).toBe(limit);
  const path = ['test', 'browser']
    .map((kind) => `test/${testFile}.${kind}.ts`)
    .find((one) => existsSync(one));
  expect(readFileSync(path!, 'utf8')).toContain(words);
});

test('a run whose script computes without end fails, here after a hundredth of its time', async () => {
  const { run } = Sandbox.prototype;
  jest.spyOn(Sandbox.prototype, 'run').mockImplementationOnce(function (this: Sandbox, job) {
    return run.call(this, { ...job, timeMs: job.timeMs / 100 });
  });
  await expect(stepAfter('for (;;);')).rejects.toThrow('computed for longer than the limit of 50 ms');
});
