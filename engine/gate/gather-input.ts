import type { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { normalizeInput } from './normalize-input';

/** The parts of a request that make up an input. Those from the URL are still text. */
export interface InputSources {
  params?: object;
  query?: object;
  body?: object;
}

/** Joins the sources into one input of the types that `schema` expects. Validating it is left to the gate. */
export function gatherInput(
  schema: z.ZodType,
  { params, query, body }: InputSources,
): Record<string, unknown> {
  const parts = [
    normalizeInput(schema, { ...params }, { fromText: true }),
    normalizeInput(schema, { ...query }, { fromText: true }),
    normalizeInput(schema, { ...body }),
  ];

  const input = new Map<string, unknown>();
  for (const [field, value] of parts.flatMap(Object.entries)) {
    if (input.has(field) && input.get(field) !== value) {
      throw new Refusal('invalid', `${field}: given twice, with different values`);
    }
    input.set(field, value);
  }
  return Object.fromEntries(input);
}
