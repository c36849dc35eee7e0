import { z } from 'zod';

/** Ids are Postgres integers; anything larger is refused here, not by the database. */
export const id = z.int().min(1).max(2_147_483_647);

export const byId = z.object({ id });

/** A Date in code, ISO 8601 text in JSON. */
export const timestamp = z.date();

export type JsonSchema = Record<string, unknown>;

const listings = z.registry<{ kinds: string[] }>();

/** Marks a field that only these kinds of run are told about. Every caller may still send it. */
export function listedTo<Field extends z.ZodType>(kinds: string[], field: Field): Field {
  const own = field.clone();
  listings.add(own, { kinds });
  return own;
}

/** Marks a field that models are not told about, such as a second way to say the same thing. */
export function unlisted<Field extends z.ZodType>(field: Field): Field {
  return listedTo([], field);
}

export function isListedTo(kind: string | undefined, field: z.ZodType): boolean {
  return listings.get(field)?.kinds.some((listed) => listed === (kind ?? listed)) ?? true;
}
