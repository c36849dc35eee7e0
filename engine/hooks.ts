import type { Actor } from '../core/access/actor';
import type { Vault } from '../core/access/vault';
import type { Deletion } from '../core/estate/keep-history';
import type { ObjectRef } from '../core/estate/objects';
import type { Fault } from '../core/estate/overview';
import type { Db } from '../core/store/db';

export interface FocusedTerminal {
  id: number;
  nodeId: number;
  nodeName: string;
  platform: string | null;
}

/** The engine cannot import a feature, so it calls these on every feature that has them. */
export interface EngineHooks {
  /** Says why a call under a standing approval may not go on now. The gate asks before each of its writes. */
  checkStandingCall?(
    db: Db,
    call: { runId: number; sent: boolean; standingApprovalId: number | null },
  ): Promise<string | undefined>;
  /** Called in the transaction that deletes objects, while they still exist. */
  beforeObjectsDeleted?(tx: Db, deletion: Deletion): Promise<void>;
  /** What stored snapshots show to be wrong, at or below an object. */
  faultsSeen?(reader: { db: Db; vault: Vault; actor: Actor }, scope: ObjectRef | undefined): Promise<Fault[]>;
  /** What a chat about an incident is told of it. It refuses if the actor may not see the incident. */
  describeIncident?(db: Db, actor: Actor, incidentId: number): Promise<object>;
  /** One of the actor's own terminals, if it is still open and the actor may use it. */
  findTerminal?(db: Db, actor: Actor, terminalId: number): Promise<FocusedTerminal | undefined>;
  /** Called in the transaction that records the result of a task's run. */
  onTaskRunEnded?(tx: Db, task: { id: number; analysisId: number | null }, runId: number): Promise<void>;
}
