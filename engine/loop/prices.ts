import { z } from 'zod';
import { defineSetting } from '../../core/store/settings';
import { type Sql, sql } from '../../core/store/sql';
import type { ModelReply } from '../providers/types';

const perMillion = z.number().min(0).max(1_000_000_000);
/** What Anthropic asks for a cache that lasts five minutes, as a multiple of the price of input. */
const CACHE_WRITE_FACTOR = 1.25;

const prices = defineSetting({
  name: 'AI.Prices',
  description: 'What each model costs for a million tokens. A new price applies from then on',
  schema: z
    .array(
      z.strictObject({
        model: z
          .string()
          .trim()
          .min(1)
          .max(255)
          .describe('As the Usage page shows it. A date at its end may be left out'),
        provider: z
          .string()
          .trim()
          .min(1)
          .max(255)
          .optional()
          .describe('If providers ask different prices for it'),
        input: perMillion,
        cachedInput: perMillion.optional().describe('The price of input applies if this is left out'),
        cacheWrite: perMillion
          .optional()
          .describe(
            `For input that the provider says it wrote to its cache. By default, ${CACHE_WRITE_FACTOR} times the price of input`,
          ),
        output: perMillion,
      }),
    )
    .max(200),
  default: [],
});

export const currency = defineSetting({
  name: 'AI.Currency',
  description: 'The currency of AI.Prices and AI.DailyCostLimit. Nothing is converted when it changes',
  schema: z.string().regex(/^[A-Z]{3}$/, 'Give three capital letters, such as USD or EUR'),
  default: 'USD',
});

/** A subquery: what a reply costs, or null if its model has no price. The most exact entry wins. */
export function costOf({ provider, model, usage }: Pick<ModelReply, 'provider' | 'model' | 'usage'>): Sql {
  const { inputTokens, cachedTokens, cacheWriteTokens = 0, outputTokens } = usage;
  const undated = model.replace(/[-@]\d{4}-?\d\d-?\d\d$/, '');
  return sql`(
    select (${inputTokens - cachedTokens - cacheWriteTokens}::float * input
      + ${cachedTokens}::float * coalesce("cachedInput", input)
      + ${cacheWriteTokens}::float * coalesce("cacheWrite", ${CACHE_WRITE_FACTOR}::float * input)
      + ${outputTokens}::float * output) / 1e6
    from settings, jsonb_to_recordset(value::jsonb)
      as price (model text, provider text, input float, "cachedInput" float, "cacheWrite" float, output float)
    where name = ${prices.name} and lower(price.model) in (lower(${model}), lower(${undated}))
      and (price.provider is null or lower(price.provider) = lower(${provider}))
    order by price.provider is null, length(price.model) desc limit 1)`;
}
