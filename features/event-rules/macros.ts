import { z } from 'zod';
import type { EventRow } from '../../core/estate/events';

const MACRO = /\{\{([^{}]{0,100})\}\}/g;

const FIELDS = new Map<string, keyof EventRow>([
  ['event', 'name'],
  ['eventId', 'id'],
  ['time', 'time'],
  ['severity', 'severity'],
  ['object', 'object'],
  ['objectId', 'objectId'],
  ['alarmId', 'alarmId'],
  ['message', 'message'],
]);

const MAX_VALUE_LENGTH = 2000;

/** A schema for text that may use the `known` macros and any `details.NAME` macro. */
export function textWithMacros(maxLength: number, known = [...FIELDS.keys()]): z.ZodString {
  return z
    .string()
    .trim()
    .min(1)
    .max(maxLength)
    .superRefine((text, context) => {
      const unknown = macrosIn(text).find((name) => !known.includes(name) && !name.startsWith('details.'));
      if (unknown === undefined) return;
      const choice = [...known, 'details.NAME'].map((name) => `{{${name}}}`).join(' ');
      context.addIssue({ code: 'custom', message: `There is no macro {{${unknown}}}. There are: ${choice}` });
    });
}

export function macrosIn(text: string): string[] {
  return [...text.matchAll(MACRO)].map(([, name = '']) => name.trim());
}

/**
 * Expands in one pass, so that a value that looks like a macro is not expanded again. A missing value becomes empty.
 */
export function expand(text: string, event: Partial<EventRow>): string {
  return text.replace(MACRO, (_, name: string) =>
    asText(lookUp(name.trim(), event)).slice(0, MAX_VALUE_LENGTH),
  );
}

function lookUp(name: string, event: Partial<EventRow>): unknown {
  const field = FIELDS.get(name);
  if (field) return event[field];
  return name
    .split('.')
    .reduce<unknown>(
      (value, key) =>
        typeof value === 'object' && value ? Object.getOwnPropertyDescriptor(value, key)?.value : undefined,
      event,
    );
}

function asText(value: unknown): string {
  if (value instanceof Date) return value.toISOString();
  if (value === undefined || value === null) return '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}
