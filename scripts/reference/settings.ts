import type { z } from 'zod';
import { allSettings, type Setting } from '../../core/store/settings';
import '../../features';
import { code, jsonSchemaOf, page, prose, table } from './markdown';

const LONGEST_DEFAULT = 60;

export function settingsPage(): string {
  const rows = allSettings().map((setting) => [
    code(setting.name),
    defaultOf(setting),
    valuesOf(jsonSchemaOf(setting.schema)),
    prose(setting.description),
  ]);
  return page(
    'Settings',
    'Admins change these under **Admin → Settings**, with `nocturne setting set NAME VALUE`, or by\n' +
      '`PUT /v1/settings/:name {value}`. Names ignore letter case. A change holds at once in every process. Values are\n' +
      'stored unencrypted. `nocturne setting show NAME` prints a default that is too long for this page.',
    table(['Setting', 'Default', 'Values', 'Meaning'], rows),
  );
}

function defaultOf(setting: Setting): string {
  const text = typeof setting.default === 'string' ? setting.default : JSON.stringify(setting.default);
  if (text === '' || text === '[]') return 'empty';
  return text.length > LONGEST_DEFAULT ? 'built in' : code(text);
}

function valuesOf({ type, minimum, maximum, enum: choices }: z.core.JSONSchema.JSONSchema): string {
  if (choices) return choices.join(', ');
  if (type === 'boolean') return 'true, false';
  if (type === 'array') return 'a JSON list';
  if (type === 'object') return 'a JSON object';
  if (type !== 'integer' && type !== 'number') return 'text';
  if (minimum === undefined) return 'a number';
  const isBounded = maximum !== undefined && maximum < Number.MAX_SAFE_INTEGER;
  return isBounded ? `${minimum} to ${maximum}` : `${minimum} or more`;
}
