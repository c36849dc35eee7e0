import type { z } from 'zod';
import { isRecord, tryJson } from '../../core/common/json';
import { dateOf, isMoment } from '../../core/common/moment';
import { bareName } from '../../core/common/nearest';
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
import { respelledField, TARGET } from './spelling';

/** What models call a target when they do not follow the schema. */
const TARGET_WORDS = /^(node(id|name)?|object|scope|container|host(name)?|device|target)s?$/;

/** Longer JSON inside a string is not decoded, because it could be nested deeply enough to overflow the stack. */
const MAX_ENCODED_LENGTH = 4000;

interface Walk {
  root: Shape;
  /** If given, a time such as `+2h` is accepted where the schema wants a date. */
  now?: number;
}

/**
 * Corrects the mistakes in a model's arguments that can be read in only one way. What is valid stays as it is, and
 * what is unclear is left for the gate to refuse. It runs once, before the call is stored, so an approver sees the
 * corrected call.
 */
export function repairArguments(input: z.ZodType, given: Fields, now?: number): Fields {
  const root = shapeOf(input);
  const target = root.properties?.[respelledField(input) ?? ''];
  const shape = target ? { ...root, properties: { [TARGET]: target, ...root.properties } } : root;
  return repairValue(shape, given, { root, now }) as Fields;
}

function repairValue(shape: Shape, value: unknown, walk: Walk): unknown {
  const options = alternativesOf(shape, walk.root);
  if (value === null || options.some(({ type }) => type === undefined)) return value;
  const expecting = (type: string): Shape[] => options.filter((option) => hasType(option, type));
  const expects = (type: string): boolean => expecting(type).length > 0;

  if (Array.isArray(value)) {
    if (!expects('array'))
      return value.length === 1 && !Array.isArray(value[0]) ? repairValue(shape, value[0], walk) : value;
    const anyOf = expecting('array').map(({ items }) => items ?? {});
    return value.map((item) => repairValue({ anyOf }, item, walk));
  }
  if (isRecord(value) && expects('object')) return repairFields(expecting('object'), value, walk);
  if (typeof value === 'string') {
    if (expects('string')) return repairText(expecting('string'), value, walk);
    const scalar = scalarIn(value, expects);
    if (scalar !== undefined) return scalar;
    const decoded = value.length <= MAX_ENCODED_LENGTH && tryJson(value);
    if (Array.isArray(decoded) || (isRecord(decoded) && expects('object')))
      return repairValue(shape, decoded, walk);
  } else if (typeof value === 'number' && !expects('integer') && !expects('number') && expects('string')) {
    // A fraction stays a number, because 1.10 has already lost a digit.
    return Number.isSafeInteger(value) ? String(value) : value;
  }
  const isOnlyList = options.every((option) => hasType(option, 'array') || hasType(option, 'null'));
  return isOnlyList && expects('array') ? repairValue(shape, [value], walk) : value;
}

function repairText(options: Shape[], text: string, { now }: Walk): string {
  const isRelative = now && /^(now|[-+]\d+[a-z])$/.test(text) && isMoment(text);
  if (isRelative && options.every(({ format }) => format === 'date-time'))
    return dateOf(text, now).toISOString();
  if (options.some((option) => !option.enum || option.enum.includes(text))) return text;
  const words = options.flatMap((option) => option.enum ?? []).map(String);
  return theOnly(words.filter((word) => spelling(word) === spelling(text))) ?? text;
}

function spelling(word: string): string {
  return word.toLowerCase().replaceAll('_', '-');
}

function repairFields(objects: Shape[], withNulls: Fields, walk: Walk): Fields {
  const fields = Object.fromEntries(
    Object.entries(withNulls).filter(
      ([name, value]) => value !== null || takesNull({ anyOf: shapesOfField(objects, name) }, walk),
    ),
  );
  const members = membersFor(objects, fields);
  const known = [...new Set(members.flatMap(({ properties = {} }) => Object.keys(properties)))];
  const repaired = new Map<string, unknown>();
  for (const [given, value] of Object.entries(fields)) {
    const meant = shapesOfField(members, given).length > 0 ? given : keyMeant(given, known);
    const name = meant && !Object.hasOwn(fields, meant) && !repaired.has(meant) ? meant : given;
    const shape = { anyOf: shapesOfField(members, name) };
    repaired.set(name, shape.anyOf.length > 0 ? repairValue(shape, value, walk) : value);
  }
  return Object.fromEntries(repaired);
}

function takesNull(shape: Shape, walk: Walk): boolean {
  return alternativesOf(shape, walk.root).some(
    (option) => option.type === undefined || hasType(option, 'null'),
  );
}

function keyMeant(given: string, known: string[]): string | undefined {
  const singular = (name: string): string => bareName(name).replace(/s$/, '');
  return (
    theOnly(known.filter((name) => singular(name) === singular(given))) ??
    (TARGET_WORDS.test(bareName(given)) ? known.find((name) => singular(name) === TARGET) : undefined)
  );
}

function theOnly(matches: string[]): string | undefined {
  return matches.length === 1 ? matches[0] : undefined;
}
