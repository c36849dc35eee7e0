import type { ReactNode } from 'react';
import type { Run } from '../../api/types';
import { State } from '../../components/Badge';

const REMARKS: Record<NonNullable<Run['remark']>, ReactNode> = {
  'rolled-back': <State state="rolled-back" />,
  'change-failed': <State state="failed">Change failed</State>,
  'briefing-only': <State state="read-only">Briefing only</State>,
};

type Props = { state: string } & Pick<Run, 'assessment'> & Partial<Pick<Run, 'remark'>>;

/** A run that completed without evidence, or whose change failed, gets no green badge. */
export function RunState({ state, assessment, remark }: Props): ReactNode {
  if (remark) return REMARKS[remark];
  return <State state={state === 'completed' && assessment === 'unknown' ? 'unknown' : state} />;
}
