import type { StateChange } from '../../snapshots';
import type { Finding } from '../finding';
import { commonest, type Network } from '../network';
import type { Symptom } from '../symptom';

export interface Evidence {
  network: Network;
  /** Oldest first. */
  changes: StateChange[];
  symptom: Symptom;
  /** Changes before this time are not considered. */
  since: Date;
}

export type Check = (evidence: Evidence) => Iterable<Finding>;

/**
 * How likely it is that this end of a disagreement is the wrong one, as a weight. The end that has the value
 * which is usual elsewhere is probably right.
 */
export function weightOfEnd<Value>(
  own: Value,
  other: Value,
  everywhere: Value[],
): Pick<Finding, 'weight' | 'role'> {
  const usual = commonest(everywhere);
  if (usual === own) return { weight: 45, role: 'effect' };
  return { weight: usual === other ? 75 : 62 };
}
