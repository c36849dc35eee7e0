import type { ReactNode } from 'react';
import type { ItemOf, ReplyOf } from '../../api/types';
import { State } from '../../components/Badge';
import { inWords } from '../../lib/format';

export type Playbook = ReplyOf<'get-playbook'>;
export type PlaybookRun = ItemOf<'list-playbook-runs'>;

export const PLAYBOOKS = { to: '/playbooks', label: 'Playbooks' };

/** The badge style of each state of a playbook, and of its runs. */
const LOOKS: Record<Playbook['state'] | PlaybookRun['state'], string> = {
  draft: 'note',
  watching: 'read-only',
  'awaiting-approval': 'pending',
  active: 'enabled',
  suspended: 'major',
  retired: 'cancelled',
  waiting: 'queued',
  running: 'running',
  fixed: 'done',
  failed: 'failed',
  'not-sent': 'skipped',
  'held-back': 'paused',
  'would-run': 'simulated',
};

export function PlaybookState({ state }: { state: keyof typeof LOOKS }): ReactNode {
  return <State state={LOOKS[state]}>{inWords(state)}</State>;
}
