import { z } from 'zod';

/** A field that a node may leave out. A value of another type, as another release may print, counts as left out. */
export function optional<Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> {
  return schema.optional().catch(undefined);
}

export const optionalText = optional(z.string());
export const optionalNumber = optional(z.number());
export const optionalFlag = optional(z.boolean());

/** A snapshot is compared with those of other nodes, so one value of a wrong type would break every diagnosis. */
export function requireShape<Value>(schema: z.ZodType<Value>, json: unknown): Value {
  const result = schema.safeParse(json);
  if (!result.success) throw new SyntaxError('The JSON has an unknown shape');
  return result.data;
}
