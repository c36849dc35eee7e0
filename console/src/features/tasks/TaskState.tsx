import type { ReactNode } from 'react';
import { State } from '../../components/Badge';
import { RunState } from '../runs/RunState';
import type { Task } from './tasks';

/** A task that was paused during an iteration is both at work and paused. */
export function TaskState({
  state,
  paused,
  assessment = null,
}: Pick<Task, 'state' | 'paused'> & Partial<Pick<Task, 'assessment'>>): ReactNode {
  return (
    <>
      <RunState state={state} assessment={assessment} />{' '}
      {paused && state !== 'paused' && <State state="paused">Pauses after this run</State>}
    </>
  );
}
