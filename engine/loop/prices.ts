import { z } from 'zod';
import { defineSetting } from '../../core/store/settings';
import { type Sql, sql } from '../../core/store/sql';
import type { ModelReply } from '../providers/types';

const perMillion = z.number().min(0).max(1_000_000_000);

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
  const { inputTokens, cachedTokens, outputTokens } = usage;
  const undated = model.replace(/[-@]\d{4}-?\d\d-?\d\d$/, '');
  return sql`(
    select (${inputTokens - cachedTokens}::float * input + ${cachedTokens}::float * coalesce("cachedInput", input)
      + ${outputTokens}::float * output) / 1e6
    from settings, jsonb_to_recordset(value::jsonb)
      as price (model text, provider text, input float, "cachedInput" float, output float)
    where name = ${prices.name} and lower(price.model) in (lower(${model}), lower(${undated}))
      and (price.provider is null or lower(price.provider) = lower(${provider}))
    order by price.provider is null, length(price.model) desc limit 1)`;
}
