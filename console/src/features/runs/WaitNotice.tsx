import type { ReactNode } from 'react';
import type { Run } from '../../api/types';
import { Notice } from '../../components/states';

/** Says why a run is waiting, when it is not waiting for a person. */
export function WaitNotice({ waitReason, retrying }: Pick<Run, 'waitReason' | 'retrying'>): ReactNode {
  if (retrying) return <Notice tone="warn">Waiting for the provider to come back: {retrying}</Notice>;
  return waitReason && <Notice tone="info">{waitReason}</Notice>;
}
