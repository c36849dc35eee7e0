import type { ReactNode } from 'react';
import type { Run } from '../../api/types';
import { State } from '../../components/Badge';

/** A run that completed without evidence gets no green badge. */
export function RunState({ state, assessment }: { state: string; assessment: Run['assessment'] }): ReactNode {
  return <State state={state === 'completed' && assessment === 'unknown' ? 'unknown' : state} />;
}
