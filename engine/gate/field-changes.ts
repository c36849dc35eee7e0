import { z } from 'zod';
import { shorten } from '../../core/common/text';
import { type Fields, isFields } from './resource';

const MAX_CHANGES = 50;
const MAX_VALUE_LENGTH = 500;
const NAME_FIELDS = ['name', 'username', 'principal', 'title', 'address'];
/** These change by themselves, or only repeat what the audit row says. */
const IGNORED = /(^|\.)(id|(created|updated|changed|checked|modified|lastUsed)At)$/;

export const fieldChange = z.object({
  field: z.string(),
  before: z.string().nullable().describe('Null if it had no value'),
  after: z.string().nullable(),
});
export type FieldChange = z.output<typeof fieldChange>;

export function nameOf(resource: Fields | undefined): string | undefined {
  return NAME_FIELDS.map((field) => resource?.[field]).find((name) => typeof name === 'string');
}

/** Each value as text, under a dotted name. The items of a list of objects go by their names. */
function flatten(value: unknown, field = ''): [string, string][] {
  const below = (name: string | number): string => (field ? `${field}.${name}` : String(name));
  if (isFields(value)) return Object.entries(value).flatMap(([name, inner]) => flatten(inner, below(name)));
  if (Array.isArray(value) && value.some(isFields))
    return value.flatMap((item, index) => flatten(item, below(nameOf(item) ?? index + 1)));
  const text = value instanceof Date ? value.toISOString() : [value ?? []].flat().join(', ');
  return text === '' || IGNORED.test(field) ? [] : [[field, text]];
}

/** The path of a URL can be a secret that no pattern recognises, as in the address of a webhook. */
function withoutUrlPaths(text: string): string {
  return text.replace(/\b(https?:\/\/[^\s/?#]+)[/?#]\S+/g, '$1/…');
}

/** A long text, such as a script, is shown from the line where it first differs. */
function fromFirstDifference(text: string, other = ''): string {
  if (text.length <= MAX_VALUE_LENGTH) return text;
  let same = 0;
  while (same < text.length && text[same] === other[same]) same++;
  const start = Math.max(text.lastIndexOf('\n', same - 1) + 1, same - MAX_VALUE_LENGTH / 2);
  return shorten(`${start > 0 ? '…' : ''}${text.slice(start).toWellFormed()}`, MAX_VALUE_LENGTH);
}

/** The fields that differ between two views of a resource, with their values redacted. */
export async function changesBetween(
  before: Fields | undefined,
  after: Fields | undefined,
  redact: (text: string) => Promise<string>,
): Promise<FieldChange[]> {
  const [old, current] = [new Map(flatten(before)), new Map(flatten(after))];
  // A pattern for redaction may be the secret itself.
  const isSecret = nameOf(before) === 'Redaction.Patterns';
  const clean = async (text?: string): Promise<string | undefined> =>
    text && (isSecret ? '…' : withoutUrlPaths(await redact(text)));

  const changes: FieldChange[] = [];
  for (const field of new Set([...old.keys(), ...current.keys()])) {
    if (old.get(field) === current.get(field)) continue;
    const [was, is] = [await clean(old.get(field)), await clean(current.get(field))];
    changes.push({
      field,
      before: was ? fromFirstDifference(was, is) : null,
      after: is ? fromFirstDifference(is, was) : null,
    });
    if (changes.length === MAX_CHANGES) break;
  }
  return changes;
}
