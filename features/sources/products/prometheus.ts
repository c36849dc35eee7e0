import { z } from 'zod';
import { dateOf } from '../../../core/common/moment';
import { pluralize } from '../../../core/common/text';
import { rounded } from '../../metrics';
import type { SourceClient } from '../client';
import type { SourceQuery } from '../confine';
import { boundsOf, compactValue, firstOf, isoTime, type Period } from '../series';
import type { Product } from '../snapshot';

const MAX_BYTES = 16 * 2 ** 20;
const TIMEOUT = '30s';
const HISTOGRAM = 'a native histogram: use histogram_quantile, histogram_count or histogram_sum';

const labels = z.record(z.string(), z.string());
type Labels = z.output<typeof labels>;

const sample = z.tuple([z.number(), z.string()]);
const series = z.object({ metric: labels, value: sample.optional(), values: z.array(sample).optional() });
type Series = z.output<typeof series>;

const result = z.object({
  warnings: z.array(z.string()).optional(),
  data: z.object({
    result: z.union([z.array(series), sample.transform((value): Series[] => [{ metric: {}, value }])]),
  }),
});

async function evaluate(
  client: SourceClient,
  path: string,
  query: SourceQuery,
): Promise<z.output<typeof result>> {
  return client
    .withUsualLogin()
    .json(result, path, { query: { ...query, timeout: TIMEOUT }, maxBytes: MAX_BYTES });
}

/** The labels that all series share are given once. */
function compact(
  { data, warnings }: z.output<typeof result>,
  limit: number,
  show: (one: Series) => object,
): object {
  const { items, omitted } = firstOf(data.result, limit);
  const shared = Object.entries(items[0]?.metric ?? {}).filter(([name, value]) =>
    data.result.every(({ metric }) => metric[name] === value),
  );
  const common: Labels = Object.fromEntries(shared);
  const own = (metric: Labels): Labels =>
    Object.fromEntries(Object.entries(metric).filter(([name]) => !Object.hasOwn(common, name)));
  return {
    common,
    series: items.map((one) => ({ labels: own(one.metric), ...show(one) })),
    omitted,
    warnings,
  };
}

function summarise(values: (number | string)[]): object {
  const numbers = values.filter((value) => typeof value === 'number');
  if (numbers.length === 0) return { last: values.at(-1) ?? HISTOGRAM };
  return {
    min: numbers.reduce((least, value) => Math.min(least, value)),
    avg: rounded(numbers.reduce((sum, value) => sum + value) / numbers.length),
    max: numbers.reduce((most, value) => Math.max(most, value)),
    last: values.at(-1),
  };
}

/** A range selector such as `up[5m]` yields raw samples, of which there may be any number, so it is summarised. */
export async function queryInstant(
  client: SourceClient,
  { query, time, limit }: { query: string; time?: string; limit: number },
): Promise<object> {
  return compact(
    await evaluate(client, '/api/v1/query', { query, time: time && dateOf(time).toISOString() }),
    limit,
    ({ value, values = [] }) =>
      value ? { value: compactValue(value[1]) } : summarise(values.map(([, text]) => compactValue(text))),
  );
}

/** Every series gets one value for each step, null where it has none, so that times need not be repeated. */
export async function queryRange(
  client: SourceClient,
  { query, points, limit, ...period }: Period & { query: string; points: number; limit: number },
): Promise<object> {
  const { from, to } = boundsOf(period);
  const step = Math.ceil((to - from) / (points - 1));
  const steps = Math.ceil((to - from) / step);
  const start = to - steps * step;
  const found = await evaluate(client, '/api/v1/query_range', { query, start, end: to, step });
  const show = ({ values = [] }: Series): object => {
    const byStep = new Map(
      values.map(([time, text]) => [Math.round((time - start) / step), compactValue(text)]),
    );
    const all = Array.from({ length: steps + 1 }, (_, index) => byStep.get(index) ?? null);
    return { ...summarise([...byStep.values()]), values: all };
  };
  return { start: isoTime(start), stepSeconds: step, ...compact(found, limit, show) };
}

export async function metricNames(client: SourceClient, part = ''): Promise<string[]> {
  const names = z.object({ data: z.array(z.string()) });
  const { data } = await client.withUsualLogin().json(names, '/api/v1/label/__name__/values');
  return data.filter((name) => name.toLowerCase().includes(part.toLowerCase()));
}

export const prometheus: Product = {
  test: async (client) => `Prometheus has ${pluralize((await metricNames(client)).length, 'metric')}.`,
};
