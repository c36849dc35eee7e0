import type { Db } from '../../core/store/db';
import type { SystemContext } from '../../engine/gate/evaluate-call';
import type { LedgerEntry } from '../../engine/gate/ledger';
import type { CheckResult } from './checks';
import type { FileEdit } from './files/scripts';
import type { Phase, Procedure } from './procedure';
import type { Change, ChangeNode, ChangeTarget, Diffs, NodeState, Snapshots } from './records';

/** What a step knows about its change and its node. It is loaded again for each step. */
export interface ChangeJob {
  services: SystemContext;
  change: Change & { callId: number };
  node: ChangeNode;
  /** The nodes that the plan's checks name. */
  checked: ChangeTarget[];
  files: FileEdit[];
  /** The value of each reference and placeholder that this node's commands may hold. */
  secrets: Map<string, string>;
  procedure: Procedure;
  snapshots: Snapshots;
  diffs: Diffs;
}

/** The node's next state, and what the step found. */
export interface StepResult {
  step: NodeState;
  snapshots?: Snapshots;
  diffs?: Diffs;
  preChecks?: CheckResult[];
  postChecks?: CheckResult[];
  problem?: string;
  note?: string;
  unsaved?: boolean;
  postponed?: boolean;
  alsoChanged?: string[];
}

export type PhaseEntry = Pick<LedgerEntry, 'id' | 'state' | 'result'>;
export type PhaseEntries = Partial<Record<Phase, PhaseEntry>>;

/**
 * The ledger records what was sent. The node's step can be out of date, because a crash can come between the two
 * writes.
 */
export async function loadPhaseEntries({ services, change, node }: ChangeJob): Promise<PhaseEntries> {
  const entries = await services.db.all<PhaseEntry & { phase: Phase }>`
    select id, phase, state, result from ledger where call_id = ${change.callId} and node_id = ${node.target.id}`;
  return Object.fromEntries(entries.map((entry) => [entry.phase, entry]));
}

/** A step holds the node's writer lease, so an entry without a result cannot still be in progress. */
export function isLost(entry?: Pick<PhaseEntry, 'state'>): boolean {
  return entry?.state === 'sent' || entry?.state === 'unknown';
}

/** Uses the database's clock, which all workers share. Returns undefined if no timer has been started. */
export async function msToDeadline(
  { services, change, node }: ChangeJob,
  db: Db = services.db,
): Promise<number | undefined> {
  const [left] = await db.column<number | null>`
    select floor(extract(epoch from deadline - clock_timestamp()) * 1000)::bigint
    from change_nodes where change_id = ${change.id} and node_id = ${node.target.id}`;
  return left ?? undefined;
}
