import type { InputOf } from '../../api/types';
import {
  type CheckFields,
  checkFieldsOf,
  itemsOf,
  linesOf,
  localTime,
  NEW_CHECK,
  toChecks,
} from '../changes/draft-form';
import type { Playbook } from './playbooks';

type Definition = Playbook['definition'];

export const EMPTY = {
  title: '',
  description: '',
  alarm: '',
  source: '',
  nodes: '',
  preChecks: [] as CheckFields[],
  commands: '',
  rollback: '',
  postChecks: [NEW_CHECK],
  settleSeconds: 30,
  maxRunsPerDay: 3,
  cooldownSeconds: 300,
  maxNodesAtOnce: 1,
  expiresAt: '',
  watchOnly: false,
};
export type PlaybookFields = typeof EMPTY;

export function fieldsOf(definition: Definition): PlaybookFields {
  const { trigger, nodes, preChecks, commands, rollback, postChecks, expiresAt, ...same } = definition;
  return {
    ...same,
    alarm: trigger.alarm,
    source: trigger.source ?? '',
    nodes: nodes.join('\n'),
    preChecks: checkFieldsOf(preChecks),
    commands: commands.join('\n'),
    rollback: rollback.join('\n'),
    postChecks: postChecks.length > 0 ? checkFieldsOf(postChecks) : [NEW_CHECK],
    expiresAt: localTime(expiresAt),
  };
}

/** Fields that the form does not show, such as the timer, keep the values that `fieldsOf` was given. */
export function toDefinition({ alarm, source, ...fields }: PlaybookFields): InputOf<'create-playbook'> {
  return {
    ...fields,
    trigger: { alarm, source: source || undefined },
    nodes: itemsOf(fields.nodes, /[\n,]/),
    preChecks: toChecks(fields.preChecks),
    commands: linesOf(fields.commands),
    rollback: linesOf(fields.rollback),
    postChecks: toChecks(fields.postChecks),
    expiresAt: fields.expiresAt ? new Date(fields.expiresAt).toISOString() : undefined,
  };
}
