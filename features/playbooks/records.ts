import type { Actor } from '../../core/access/actor';
import { allObjectsAllow } from '../../core/access/visibility';
import { Refusal, requireFound } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import type { ChangePlan } from '../changes';

/** The function whose approval becomes a playbook's standing approval. */
export const SUBMIT = 'submit-playbook';

export const STATES = ['draft', 'watching', 'active', 'suspended', 'retired'] as const;

export interface Playbook {
  id: number;
  authorId: number;
  plan: ChangePlan;
  nodeIds: number[];
  alarmPattern: string;
  alarmSources: string[];
  maxRunsPerDay: number;
  cooldownSeconds: number;
  maxNodesAtOnce: number;
  expiresAt: Date;
  state: (typeof STATES)[number];
  reason: string | null;
  approvalId: number | null;
}

/** `held-back` never started. `not-sent` started, and ended before its first write. `would-run` is from watching. */
export const RUN_STATES = [
  'waiting',
  'running',
  'fixed',
  'failed',
  'not-sent',
  'held-back',
  'would-run',
] as const;

export interface PlaybookRun {
  id: number;
  playbookId: number;
  alarmId: number;
  nodeId: number;
  watchOnly: boolean;
  state: (typeof RUN_STATES)[number];
  runId: number | null;
  changeId: number | null;
}

export function nameOf({ id, plan }: Pick<Playbook, 'id' | 'plan'>): string {
  return `Playbook ${id} (${plan.title})`;
}

export function visibleTo(actor: Actor): Sql {
  return allObjectsAllow(actor, sql`playbooks.node_ids`);
}

/** A condition on `approvals`: the approval was requested for this playbook. */
export function isApprovalOf(playbookId: Sql): Sql {
  return sql`approvals.name = 'submit-playbook' and approvals.arguments->>'id' = ${playbookId}::text`;
}

export async function findPlaybook(db: Db, actor: Actor, id: number): Promise<Playbook> {
  const playbook = await db.first<Playbook>`select * from playbooks where id = ${id} and ${visibleTo(actor)}`;
  return requireFound(playbook, `Playbook ${id}`);
}

/** Hold this lock to change a playbook, and to start or end one of its runs. */
export function lockPlaybook(tx: Db, id: number): Promise<Playbook | undefined> {
  return tx.first<Playbook>`select * from playbooks where id = ${id} for no key update`;
}

export async function lockToChange(tx: Db, actor: Actor, id: number): Promise<Playbook> {
  await lockPlaybook(tx, id);
  const playbook = await findPlaybook(tx, actor, id);
  if (playbook.state === 'retired')
    throw new Refusal('conflict', `Playbook ${id} is retired. Make a new one.`);
  return playbook;
}
