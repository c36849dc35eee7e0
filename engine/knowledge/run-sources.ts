import type { RightsLimit } from '../../core/access/actor';
import { loadActor } from '../../core/access/load-actor';
import type { Db } from '../../core/store/db';
import { isSingleCall, type RunKind } from '../gate/operation';
import { attachedTo, type Holder } from './attachments';
import { flagIfNarrower, type TextSource } from './trust';

interface NewRun {
  kind: RunKind;
  subjectId: number;
  userId: number;
  narrowedTo: RightsLimit;
  agentId?: number | null;
  continuesRunId?: number | null;
}

/** What a run's documents are attached to. A chat about an object also gets the runbooks of that object and those above it. */
export async function holdersOf(db: Db, kind: Holder['kind'], id: number): Promise<Holder[]> {
  if (kind !== 'chat') return [{ kind, id }];
  const path = await db.column<number>`
    select unnest(path) from chats join objects on objects.id = object_id where chats.id = ${id}`;
  return [{ kind, id }, ...path.map((objectId) => ({ kind: 'object' as const, id: objectId }))];
}

/** Marks a new run as suspect if a narrower token wrote its agent, an attached document or the run that it continues. */
export async function flagNarrowerSources(tx: Db, runId: number, run: NewRun): Promise<void> {
  if (isSingleCall(run.kind)) return;
  const holders = await holdersOf(tx, run.kind, run.subjectId);
  if (run.agentId) holders.push({ kind: 'agent', id: run.agentId });
  const sources = await tx.all<TextSource>`
    select * from (
      select 'The conversation in run ' || id as name, narrowed_to from runs where id = ${run.continuesRunId}
      union all select 'Agent ' || id, narrowed_to from agents where id = ${run.agentId}
      union all select 'Document ' || id, narrowed_to
      from documents join document_versions saved on (saved.document_id, saved.version) = (id, documents.version)
      where id in (${attachedTo(holders)})
    ) sources where narrowed_to is not null`;
  const reader = sources.length > 0 && (await loadActor(tx, run.userId, run.narrowedTo));
  if (reader) await flagIfNarrower(tx, runId, reader, sources);
}
