import type { ReactNode } from 'react';
import type { ItemOf, ReplyOf } from '../../api/types';
import { State } from '../../components/Badge';
import { inWords } from '../../lib/format';

export type ChangeSummary = ItemOf<'list-changes'>;
export type Change = ReplyOf<'get-change'>;
export type ChangeNode = Change['nodes'][number];

export const CHANGES = { to: '/changes', label: 'Planned changes' };

/** Maps a state of a change, or of one of its nodes, to a badge style and a label. */
const LOOKS: Partial<Record<Change['state'] | ChangeNode['state'], [string, string?]>> = {
  draft: ['note'],
  'awaiting-approval': ['pending'],
  'needs-attention': ['critical'],
  waiting: ['queued', 'Not begun'],
  prepare: ['running', 'Pre-checks'],
  arm: ['running', 'Starting the timer'],
  apply: ['running', 'Applying'],
  verify: ['running', 'Post-checks'],
  confirm: ['running', 'Confirming'],
  inspect: ['running', 'Reading its state'],
  rollback: ['running', 'Rolling back'],
  save: ['running', 'Saving'],
  untouched: ['failed', 'Not applied'],
  'rolled-back': ['major'],
};

export function ChangeState({ state }: { state: keyof typeof LOOKS }): ReactNode {
  const [look, words = inWords(state)] = LOOKS[state] ?? [state];
  return <State state={look}>{words}</State>;
}
