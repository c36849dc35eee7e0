import type { CauseKind } from '../../../engine/loop/causes';
import type { Snapshot, StateChange } from '../../snapshots';
import { overlaps } from '../addresses';
import type { Evidence } from './check';

/** A fact that differs from what the node had before, or from what its peers have. */
export type Difference = Pick<StateChange, 'part' | 'component' | 'key' | 'before' | 'after'>;

/** What a difference could do. */
export interface Meaning {
  kind: CauseKind;
  component: string;
  topics: string[];
  weight: number;
}

/** The weights of a difference before anything supports it. */
export const WEIGHT = { harmless: 3, unrelated: 14, possible: 32, likely: 50 };

export type Reading = (difference: Difference, node: Snapshot, evidence: Evidence) => Meaning | undefined;

export function textOf({ component, key, before, after }: Difference): string {
  return `${component} ${key} ${before ?? ''} ${after ?? ''}`;
}

/** The weight of a setting that only affects these prefixes. */
export function weightOfPrefixes(prefixes: string[], { symptom, network }: Evidence): number {
  const ends = symptom.flows.flatMap(({ forward }) =>
    forward.flatMap(({ packet }) => [packet.destination, packet.source ?? '']),
  );
  if (prefixes.some((prefix) => [...symptom.addresses, ...ends].some((address) => overlaps(prefix, address))))
    return WEIGHT.likely;
  const isInUse = prefixes.some((prefix) =>
    network.ports.some(({ addresses }) => addresses.some((own) => overlaps(prefix, own))),
  );
  return isInUse || prefixes.length === 0 ? WEIGHT.possible : WEIGHT.unrelated;
}
