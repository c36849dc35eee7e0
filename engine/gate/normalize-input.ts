import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import {
  alternativesOf,
  type Fields,
  hasType,
  membersFor,
  type Shape,
  scalarIn,
  shapeOf,
  shapesOfField,
} from './shapes';

interface Walk {
  root: Shape;
  /** The values come from a URL, where everything is text. */
  fromText: boolean;
  /** One error for each object with fields that the schema would silently drop. */
  errors: string[];
}

const MAX_NAMED = 10;

const isoTime = z.union([z.iso.datetime({ offset: true }), z.iso.date()]);

/**
 * Refuses unknown fields at any depth, and converts each value to the type that the schema expects. Values
 * that cannot be converted are left for zod to refuse.
 */
export function normalizeInput(
  schema: z.ZodType,
  fields: unknown,
  { fromText } = { fromText: false },
): Fields {
  const walk: Walk = { root: shapeOf(schema), fromText, errors: [] };
  const conformed = conformValue(walk.root, fields, [], walk);
  if (walk.errors.length > 0) throw new Refusal('invalid', walk.errors.slice(0, MAX_NAMED).join('; '));
  return conformed as Fields;
}

function conformValue(shape: Shape, value: unknown, path: string[], walk: Walk): unknown {
  const expecting = (type: string): Shape[] =>
    alternativesOf(shape, walk.root).filter((alternative) => hasType(alternative, type));
  const expects = (type: string): boolean => expecting(type).length > 0;

  if (Array.isArray(value)) {
    if (!expects('array')) return value;
    const lists = expecting('array');
    return value.map((item, index) => {
      const anyOf = lists.map((list) => list.prefixItems?.[index] ?? list.items ?? {});
      return conformValue({ anyOf }, item, [...path, String(index)], walk);
    });
  }
  if (typeof value === 'object' && value !== null) {
    return conformFields(expecting('object'), value as Fields, path, walk);
  }
  if (typeof value !== 'string') return value;
  if (expects('date')) return toDate(value, path);
  if (!walk.fromText) return value;

  const scalar = scalarIn(value, expects);
  if (scalar !== undefined) return scalar;
  if (expects('array') && !expects('string')) return conformValue(shape, [value], path, walk);
  return value;
}

function conformFields(objects: Shape[], fields: Fields, path: string[], walk: Walk): Fields {
  if (objects.length === 0) return fields;
  const candidates = membersFor(objects, fields);

  const unknown: string[] = [];
  const entries = Object.entries(fields).map(([name, value]) => {
    const anyOf = shapesOfField(candidates, name);
    if (anyOf.length === 0) unknown.push([...path, name].join('.'));
    return [name, conformValue({ anyOf }, value, [...path, name], walk)];
  });
  if (unknown.length > 0) walk.errors.push(errorMessageFor(unknown, candidates));
  return Object.fromEntries(entries);
}

function errorMessageFor(unknown: string[], objects: Shape[]): string {
  const named = unknown.slice(0, MAX_NAMED).map((path) => `${shorten(path, 100)}: unknown field`);
  const valid = [...new Set(objects.flatMap(({ properties = {} }) => Object.keys(properties)))];
  return `${named.join('; ')} (valid fields: ${valid.join(', ') || 'none'})`;
}

function toDate(text: string, path: string[]): Date {
  if (isoTime.safeParse(text).success) return new Date(text);
  throw new Refusal(
    'invalid',
    `${path.join('.')}: expected a time with its zone, such as 2030-01-31T22:00:00Z`,
  );
}
