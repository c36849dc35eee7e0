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
function localTime(time?: string): string {
  return time ? new Date(time).toLocaleString('sv').replace(' ', 'T') : '';
}

export function fieldsOf({ plan, nodes }: Change): DraftFields {
  const { window, timerMinutes, steps: _, ...same } = plan;
  const checks = (given: Check[]): CheckFields[] =>
    given.map(({ value = '', extract = '', ...check }) => ({ ...check, value: String(value), extract }));
  return {
    ...same,
    nodes: nodes.map(({ name }) => name).join('\n'),
    preChecks: checks(plan.preChecks),
    commands: plan.commands.join('\n'),
    postChecks: checks(plan.postChecks),
    rollback: plan.rollback.join('\n'),
    timed: timerMinutes !== null,
    timerMinutes: timerMinutes ?? EMPTY.timerMinutes,
    from: localTime(window?.from),
    until: localTime(window?.until),
    waves: plan.waves.join(', '),
  };
}

export function toDraft({ timed, from, until, ...fields }: DraftFields): InputOf<'create-change'> {
  const items = (text: string, separator: RegExp): string[] =>
    text
      .split(separator)
      .map((item) => item.trim())
      .filter(Boolean);
  const checks = (given: CheckFields[]): Check[] =>
    given.map((check) => ({
      ...check,
      value: takesValue(check) ? check.value : undefined,
      extract: check.extract || undefined,
    }));
  return {
    ...fields,
    nodes: items(fields.nodes, /[\n,]/),
    preChecks: checks(fields.preChecks),
    commands: fields.commands.trimEnd().split('\n'),
    postChecks: checks(fields.postChecks),
    rollback: fields.rollback.trimEnd().split('\n'),
    timerMinutes: timed ? fields.timerMinutes : null,
    window: from ? { from: new Date(from).toISOString(), until: new Date(until).toISOString() } : null,
    waves: items(fields.waves, /[ ,]/).map(Number),
  };
}
