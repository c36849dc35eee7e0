import type { Check } from '../../../../features/changes/checks';
import type { InputOf } from '../../api/types';
import type { Change } from './changes';

export interface CheckFields {
  command: string;
  expect: Check['expect'];
  value: string;
  extract: string;
}

export const NEW_CHECK: CheckFields = { command: '', expect: 'contains', value: '', extract: '' };

export const EMPTY = {
  title: '',
  description: '',
  nodes: '',
  preChecks: [] as CheckFields[],
  commands: '',
  postChecks: [NEW_CHECK],
  rollback: '',
  timed: true,
  timerMinutes: 5,
  settleSeconds: 30,
  save: true,
  from: '',
  until: '',
  waves: '1, 5',
};
export type DraftFields = typeof EMPTY;

export function takesValue({ expect }: CheckFields): boolean {
  return expect !== 'succeeds' && expect !== 'unchanged';
}

/** The Swedish locale formats local time as a datetime-local field needs it, except for the T. */
export function localTime(time?: string): string {
  return time ? new Date(time).toLocaleString('sv').replace(' ', 'T') : '';
}

export function itemsOf(text: string, separator: RegExp): string[] {
  return text
    .split(separator)
    .map((item) => item.trim())
    .filter(Boolean);
}

export function checkFieldsOf(checks: Check[]): CheckFields[] {
  return checks.map(({ value = '', extract = '', ...check }) => ({
    ...check,
    value: String(value),
    extract,
  }));
}

export function toChecks(fields: CheckFields[]): Check[] {
  return fields.map((check) => ({
    ...check,
    value: takesValue(check) ? check.value : undefined,
    extract: check.extract || undefined,
  }));
}

export function fieldsOf({ plan, nodes }: Change): DraftFields {
  const { window, timerMinutes, steps: _, ...same } = plan;
  return {
    ...same,
    nodes: nodes.map(({ name }) => name).join('\n'),
    preChecks: checkFieldsOf(plan.preChecks),
    commands: plan.commands.join('\n'),
    postChecks: checkFieldsOf(plan.postChecks),
    rollback: plan.rollback.join('\n'),
    timed: timerMinutes !== null,
    timerMinutes: timerMinutes ?? EMPTY.timerMinutes,
    from: localTime(window?.from),
    until: localTime(window?.until),
    waves: plan.waves.join(', '),
  };
}

export function toDraft({ timed, from, until, ...fields }: DraftFields): InputOf<'create-change'> {
  return {
    ...fields,
    nodes: itemsOf(fields.nodes, /[\n,]/),
    preChecks: toChecks(fields.preChecks),
    commands: fields.commands.trimEnd().split('\n'),
    postChecks: toChecks(fields.postChecks),
    rollback: fields.rollback.trimEnd().split('\n'),
    timerMinutes: timed ? fields.timerMinutes : null,
    window: from ? { from: new Date(from).toISOString(), until: new Date(until).toISOString() } : null,
    waves: itemsOf(fields.waves, /[ ,]/).map(Number),
  };
}
