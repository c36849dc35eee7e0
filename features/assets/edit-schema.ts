import type { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import type { Db } from '../../core/store/db';
import { assignments } from '../../core/store/sql';
import { type Attribute, attribute, listAttributes, lockAssets, MAX_ATTRIBUTES } from './attributes';
import type { AssetEditor } from './change-log';
import { readValue, type Value } from './values';

export const attributeEdits = attribute.partial().required({ name: true });
export const newAttribute = attributeEdits.required({ type: true });

const FILLABLE: Record<NonNullable<Attribute['autofill']>, Attribute['type'][]> = {
  address: ['ip', 'string'],
  mac: ['mac', 'string'],
  vendor: ['string', 'enum'],
  model: ['string', 'enum'],
  serial: ['string'],
};

export async function addAttribute(tx: Db, input: z.output<typeof newAttribute>): Promise<Attribute> {
  await lockAssets(tx);
  const schema = await listAttributes(tx);
  if (schema.some(({ name }) => name === input.name))
    throw new Refusal('conflict', 'name: another attribute has this name');
  if (schema.length >= MAX_ATTRIBUTES)
    throw new Refusal('too-large', `There can be at most ${MAX_ATTRIBUTES} attributes`);
  await tx.run`insert into asset_attributes (name, label, type) values (${input.name}, ${input.name}, ${input.type})`;
  return editAttribute(tx, input);
}

async function claimAttribute(tx: Db, name: string): Promise<Attribute> {
  await lockAssets(tx);
  const schema = await listAttributes(tx);
  return requireFound(
    schema.find((candidate) => candidate.name === name),
    `The attribute ${name}`,
  );
}

/** Refuses the edit unless the current values of all assets meet the new definition. */
export async function editAttribute(tx: Db, edits: z.output<typeof attributeEdits>): Promise<Attribute> {
  const edited = { ...(await claimAttribute(tx, edits.name)), ...edits };
  const contradiction = contradictionIn(edited);
  if (contradiction) throw new Refusal('invalid', contradiction);
  await refuseInvalidValues(tx, edited);
  await tx.run`update asset_attributes set ${assignments(edited)} where name = ${edited.name}`;
  return edited;
}

function contradictionIn({ type, min, max, choices, autofill }: Attribute): string | undefined {
  if ((min ?? max) !== null && !['string', 'integer', 'number'].includes(type))
    return 'type: only a string, an integer or a number has min and max';
  if (min !== null && max !== null && min > max) return 'min: the minimum cannot be greater than the maximum';
  if (type === 'enum' && choices.length === 0) return 'choices: an enum needs at least one choice';
  if (type !== 'enum' && choices.length > 0) return 'choices: only an enum can have choices';
  if (new Set(choices.map((choice) => choice.toLowerCase())).size < choices.length)
    return 'choices: the same choice is given twice';
  if (autofill && !FILLABLE[autofill].includes(type))
    return `autofill: ${autofill} needs the type ${FILLABLE[autofill].join(' or ')}`;
  return undefined;
}

async function refuseInvalidValues(tx: Db, edited: Attribute): Promise<void> {
  const rows = await tx.all<{ id: number; name: string; value: Value | null; sharers: number }>`
    select id, name, value, count(value) over (partition by folded) as sharers
    from assets left join asset_values on asset_id = id and attribute = ${edited.name} order by id`;
  const invalid = rows.flatMap(({ id, name, value, sharers }) => {
    const problem = whyInvalid(edited, value, sharers);
    return problem ? [`${name} (asset ${id}): ${problem}`] : [];
  });
  if (invalid.length > 0)
    throw new Refusal(
      'conflict',
      `${pluralize(invalid.length, 'asset')} would not fit, such as ${invalid[0]}`,
    );
}

function whyInvalid(edited: Attribute, stored: Value | null, sharers: number): string | undefined {
  if (stored === null) return edited.mandatory ? 'it has no value' : undefined;
  if (edited.unique && sharers > 1) return `another asset also has "${stored}"`;
  const { value, problem } = readValue(edited, stored);
  return problem ?? (value === stored ? undefined : `"${stored}" would have to be rewritten`);
}

export async function deleteAttribute(
  { db, actor }: AssetEditor,
  name: string,
  withValues: boolean,
): Promise<void> {
  await claimAttribute(db, name);
  const cleared = await db.run`
    insert into asset_changes (asset_id, asset_name, object_id, operation, attribute, old_value, user_name)
    select id, name, object_id, 'clear', attribute, value, ${actor.name}
    from assets join asset_values on asset_id = id where attribute = ${name}`;
  if (cleared > 0 && !withValues) {
    throw new Refusal(
      'conflict',
      `${name} is set on ${pluralize(cleared, 'asset')}. Set withValues to delete those too`,
    );
  }
  await db.run`delete from asset_attributes where name = ${name}`;
}
