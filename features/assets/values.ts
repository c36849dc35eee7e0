import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { asMac } from '../../core/common/network-names';
import { shorten } from '../../core/common/text';
import type { Attribute } from './attributes';
import { readDates, readIp } from './spellings';

export const assetValue = z.union([z.string().max(2000), z.number(), z.boolean()]);
export type Value = z.output<typeof assetValue>;

/** A value in its normal form, or the reason why it is invalid. */
export type ParsedValue = { value: Value; problem?: undefined } | { value?: undefined; problem: string };

function expecting(what: string, text: string, value: Value | undefined): ParsedValue {
  return value === undefined ? { problem: `"${shorten(text, 100)}" is not ${what}` } : { value };
}

function readInteger(text: string): number | undefined {
  return /^[+-]?\d+$/.test(text) && Number.isSafeInteger(Number(text)) ? Number(text) : undefined;
}

function readNumber(text: string): number | undefined {
  const isDecimal = /^[+-]?(\d+(\.\d+)?|\.\d+)(e[+-]?\d+)?$/i.test(text);
  return isDecimal && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

function readDate(text: string): ParsedValue {
  const dates = readDates(text);
  if (dates.length > 1) return { problem: `"${text}" is ambiguous. Write ${dates.join(' or ')}` };
  return expecting('a date with a four-digit year, such as 2030-01-31', text, dates[0]);
}

function readChoice(text: string, { choices }: Attribute): ParsedValue {
  const choice = choices.find((candidate) => candidate.toLowerCase() === text.toLowerCase());
  return expecting(`one of: ${shorten(choices.join(', '), 1000)}`, text, choice);
}

const flag = z.stringbool();

const READERS: Record<Attribute['type'], (text: string, attribute: Attribute) => ParsedValue> = {
  string: (text) => ({ value: text }),
  integer: (text) => expecting('a whole number without separators', text, readInteger(text)),
  number: (text) => expecting('a number such as 1234.5, without a comma', text, readNumber(text)),
  boolean: (text) => expecting('yes or no', text, flag.safeParse(text).data),
  enum: readChoice,
  mac: (text) => expecting('a MAC address', text, asMac(text)),
  ip: (text) => expecting('an IP address', text, readIp(text)),
  date: readDate,
};

/** Checks the type and the range. Rules that depend on other assets are checked when the value is stored. */
export function readValue(attribute: Attribute, given: Value): ParsedValue {
  const reading = READERS[attribute.type](String(given).trim(), attribute);
  const { value } = reading;
  if (value === undefined) return reading;
  const { min, max } = attribute;
  const [size, what] = typeof value === 'string' ? [[...value].length, 'its length'] : [Number(value), 'it'];
  if (min !== null && size < min) return { problem: `${what} must be at least ${min}` };
  if (max !== null && size > max) return { problem: `${what} must be at most ${max}` };
  return reading;
}

export function requireValue(attribute: Attribute, given: Value): Value {
  const reading = readValue(attribute, given);
  if (reading.problem !== undefined) throw new Refusal('invalid', `${attribute.name}: ${reading.problem}`);
  return reading.value;
}
