import type { Check } from '../../../../features/changes/checks';
import type { InputOf } from '../../api/types';
import type { Change } from './changes';

export interface CheckFields {
  node: string;
  command: string;
  expect: Check['expect'];
  value: string;
  extract: string;
}

export const NEW_CHECK: CheckFields = { node: '', command: '', expect: 'contains', value: '', extract: '' };

export interface FileFields {
  path: string;
  /** Whether `content` or `edits` counts. */
  whole: boolean;
  content: string;
  edits: { find: string; replace: string }[];
  mode: string;
}

export const NEW_EDIT = { find: '', replace: '' };
export const NEW_FILE: FileFields = { path: '', whole: false, content: '', edits: [NEW_EDIT], mode: '' };
export const NEW_STEP = { nodes: '', commands: '', rollback: '', files: [] as FileFields[] };
export type StepFields = typeof NEW_STEP;

export const EMPTY = {
  title: '',
  description: '',
  inSteps: false,
  /** A plan without steps is the first of these. */
  steps: [NEW_STEP],
  preChecks: [] as CheckFields[],
  postChecks: [NEW_CHECK],
  timed: true,
  timerMinutes: 5,
  commitTimer: false,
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

export function linesOf(text: string): string[] {
  return text.trim() ? text.trimEnd().split('\n') : [];
}

export function checkFieldsOf(
  checks: Check[],
  nameOf: (ref: number | string) => string = String,
): CheckFields[] {
  return checks.map(({ node = '', value = '', extract = '', ...check }) => ({
    ...check,
    node: nameOf(node),
    value: String(value),
    extract,
  }));
}

export function toChecks(fields: CheckFields[]): Check[] {
  return fields.map((check) => ({
    ...check,
    node: check.node.trim() || undefined,
    value: takesValue(check) ? check.value : undefined,
    extract: check.extract || undefined,
  }));
}

export function fieldsOf({ plan, nodes, checkedNodes }: Change): DraftFields {
  const { title, description, settleSeconds, save, window, timerMinutes } = plan;
  const nameOf = (ref: number | string): string =>
    [...nodes, ...checkedNodes].find(({ id }) => id === ref)?.name ?? String(ref);
  const steps = plan.steps ?? [{ ...plan, nodes: nodes.map(({ id }) => id) }];
  return {
    title,
    description,
    settleSeconds,
    save,
    inSteps: plan.steps !== undefined,
    steps: steps.map((step) => ({
      nodes: step.nodes.map(nameOf).join('\n'),
      commands: step.commands.join('\n'),
      rollback: step.rollback.join('\n'),
      files: (step.files ?? []).map((file) => ({ ...NEW_FILE, ...file, whole: file.content !== undefined })),
    })),
    preChecks: checkFieldsOf(plan.preChecks, nameOf),
    postChecks: checkFieldsOf(plan.postChecks, nameOf),
    timed: timerMinutes !== null,
    timerMinutes: timerMinutes ?? EMPTY.timerMinutes,
    commitTimer: plan.commitTimer ?? false,
    from: localTime(window?.from),
    until: localTime(window?.until),
    waves: plan.waves.join(', '),
  };
}

export function toDraft({ timed, from, until, inSteps, ...fields }: DraftFields): InputOf<'create-change'> {
  const steps = fields.steps.map(({ nodes, commands, rollback, files }) => ({
    nodes: itemsOf(nodes, /[\n,]/),
    commands: linesOf(commands),
    rollback: linesOf(rollback),
    files: files.map(({ path, whole, content, edits, mode }) => ({
      path,
      mode: mode || undefined,
      ...(whole ? { content } : { edits }),
    })),
  }));
  return {
    ...fields,
    ...(inSteps ? { steps } : { ...steps[0], steps: undefined }),
    preChecks: toChecks(fields.preChecks),
    postChecks: toChecks(fields.postChecks),
    timerMinutes: timed ? fields.timerMinutes : null,
    commitTimer: (timed && fields.commitTimer) || undefined,
    window: from ? { from: new Date(from).toISOString(), until: new Date(until).toISOString() } : null,
    waves: itemsOf(fields.waves, /[ ,]/).map(Number),
  };
}
