import { readFileSync } from 'node:fs';
import { Sandbox } from '../../features/scripts/sandbox';
import { ELSEWHERE } from './elsewhere';
import { OUTSIDE_PROBES } from './outside';
import { RUN_PROBES, stepAfter } from './runs';
import { STORED_PROBES } from './stored';
import { TEXT_PROBES } from './text';

const PROBES = { ...TEXT_PROBES, ...STORED_PROBES, ...RUN_PROBES, ...OUTSIDE_PROBES };
const UNITS = { KiB: 1024, MiB: 1024 ** 2, s: 1000 };

/** The page is the list of limits: each number and message that is tested comes from it. */
const ROWS = readFileSync('docs/limits.md', 'utf8')
  .split('\n')
  .map((line) => line.split('|').map((cell) => cell.trim()))
  .filter((cells) => /^\d/.test(cells[3] ?? ''))
  .map(([, , what = '', limit = '', past = '', tested]) => {
    const [digits = '', unit = ''] = limit.replaceAll(',', '').split(' ');
    return { what, limit: Number(digits) * (UNITS[unit] ?? 1), message: /"(.+)"/.exec(past)?.[1], tested };
  });

test('the page lists the limits that are known here, and says how each is tested', () => {
  const known = [
    ...Object.keys(PROBES).map((what) => `${what}: Both`),
    ...Object.keys(ELSEWHERE).map((what) => `${what}: Past`),
  ];
  expect(ROWS.map(({ what, tested }) => `${what}: ${tested}`).sort()).toEqual(known.sort());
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
  expect(readFileSync(`test/${testFile}.test.ts`, 'utf8')).toContain(words);
});

test('a run whose script computes without end fails, here after a hundredth of its time', async () => {
  const { run } = Sandbox.prototype;
  jest.spyOn(Sandbox.prototype, 'run').mockImplementationOnce(function (this: Sandbox, job) {
    return run.call(this, { ...job, timeMs: job.timeMs / 100 });
  });
  await expect(stepAfter('for (;;);')).rejects.toThrow('computed for longer than the limit of 50 ms');
});
