import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import type { Db } from '../../core/store/db';

export const MAX_ATTRIBUTES = 200;

export const attribute = z.object({
  name: z
    .string()
    .max(63)
    .regex(/^[a-z][a-z\d_-]*$/, 'Use lower-case letters, digits, - and _, starting with a letter'),
  label: z.string().trim().min(1).max(100),
  type: z.enum(['string', 'integer', 'number', 'boolean', 'enum', 'mac', 'ip', 'date']),
  mandatory: z.boolean(),
  unique: z.boolean().describe('No two assets may have the same value, in any letter case'),
  min: z.number().nullable().describe('The least number, or the shortest string'),
  max: z.number().nullable().describe('The greatest number, or the longest string'),
  choices: z.array(z.string().trim().min(1).max(100)).max(1000).describe('The values of an enum'),
  autofill: z
    .enum(['address', 'vendor', 'model', 'serial', 'mac'])
    .nullable()
    .describe('The field of the linked node that fills this attribute'),
});
export type Attribute = z.output<typeof attribute>;

export function listAttributes(db: Db): Promise<Attribute[]> {
  return db.all<Attribute>`
    select name, label, type, mandatory, "unique", min, max, choices, autofill from asset_attributes order by id`;
}

export function attributeNamed(schema: Attribute[], name: string): Attribute {
  const match = schema.find((candidate) => candidate.name === name.toLowerCase());
  if (match) return match;
  const known = shorten(schema.map((candidate) => candidate.name).join(', '), 1000);
  throw new Refusal('invalid', `${name}: there is no such attribute. There are: ${known}`);
}

/** Changes to assets and their schema run one at a time, so that each change's checks stay valid until it commits. */
export function lockAssets(tx: Db): Promise<void> {
  return tx.serialize('assets');
}
