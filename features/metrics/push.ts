import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { findNode, objectRef } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { metricName, quantity } from './definition';
import { type MetricReading, recordReadings } from './record';

const CLOCK_SKEW_MS = 60_000;

export const pushedSamples = z.object({
  node: objectRef,
  samples: z
    .array(
      z.object({
        name: metricName,
        value: quantity,
        time: z.iso.datetime({ offset: true }).optional().describe('Now, unless given'),
      }),
    )
    .min(1)
    .max(10_000),
});

export const pushReport = z.object({
  taken: z.int(),
  skipped: z
    .int()
    .describe(
      'Samples less than half a second after the previous one, or for a disabled metric or unmanaged node',
    ),
});

/** If one sample is invalid, all are refused. Samples that have times can safely be sent again. */
export async function pushSamples(
  db: Db,
  actor: Actor,
  { node: ref, samples }: z.output<typeof pushedSamples>,
): Promise<z.output<typeof pushReport>> {
  const node = await findNode(db, actor, ref);
  const metrics = await db.all<{ given: string; metricId: number; revision: number }>`
    select given, id as metric_id, revision
    from unnest(${[...new Set(samples.map(({ name }) => name))]}::text[]) as given
    join metrics on node_id = ${node.id} and lower(name) = lower(given) and origin = 'push'`;
  const byName = new Map(metrics.map(({ given, ...metric }) => [given, metric]));

  const now = Date.now();
  const readings = samples.map(({ name, value, time: given }, index): MetricReading & { time: number } => {
    const metric = byName.get(name);
    if (!metric)
      throw new Refusal('invalid', `samples.${index}.name: ${node.name} has no push metric "${name}"`);
    const time = given ? Date.parse(given) : now;
    if (time > now + CLOCK_SKEW_MS)
      throw new Refusal('invalid', `samples.${index}.time: it is in the future`);
    return { ...metric, raw: String(value), time };
  });
  readings.sort((a, b) => a.time - b.time);
  const taken = node.managed ? await recordReadings(db, readings) : 0;
  return { taken, skipped: readings.length - taken };
}
