import { z } from 'zod';
import { type Actor, hasRight } from '../../core/access/actor';
import { allObjectsAllow, pathAllows } from '../../core/access/visibility';
import { id, timestamp } from '../../core/common/schemas';
import { findObject, type ObjectRef } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, json, sql } from '../../core/store/sql';
import { idsOf } from './checks';
import { classOf, commandClass } from './classes';
import { type FieldChange, fieldChange } from './field-changes';
import type { Assessment, Context, Effect, NamedObject } from './operation';

export interface AuditEntry {
  userId: number;
  operation: string;
  call?: { id: number; runId: number };
  assessment?: Assessment;
  /** The objects that an operation changed. A function's targets come from its assessment instead. */
  targets?: NamedObject[];
  result: string;
  /** Whether a model's call was run. A write that ran without approval is marked `unasked`. */
  ran?: boolean;
  details?: object;
  /** The effect of an operation. A function's effect comes from its assessment instead. */
  effect?: Effect;
  /** The name of the user, setting or other resource that was changed. */
  subject?: string;
  changes?: FieldChange[];
}

/** Builds `auditedOn` for an operation whose input names its object in the given field. */
export function objectIn<Field extends string>(
  field: Field,
): (context: Context, input: Record<Field, ObjectRef>) => Promise<NamedObject[]> {
  return async ({ db, actor }, input) => [await findObject(db, actor, input[field])];
}

/** Each call has one audit row. A write's row is inserted when it is sent, and updated with the result. */
export async function recordAudit(db: Db, entry: AuditEntry): Promise<void> {
  const { userId, operation, call, assessment, result, details, subject, changes } = entry;
  const targets = assessment?.targets ?? entry.targets ?? [];
  const unasked = entry.ran && assessment?.effect === 'write' ? 'unasked' : null;
  await db.prepared.defer`
    insert into audit (user_id, user_name, operation, run_id, call_id, object_ids, object_names, command, effect,
      approval_id, approval, approver_name, result, subject, changes, details)
    select requester.id, requester.name, ${operation}, ${call?.runId}, ${call?.id}, ${idsOf(targets)},
      ${targets.map(({ name }) => name)}, ${assessment?.command}, ${assessment?.effect ?? entry.effect},
      approval.id, coalesce(approval.state, ${unasked}), nullif(concat_ws(', ', first.name, decider.name), ''), ${result},
      ${subject}, ${json(changes?.length ? changes : undefined)},
      nullif(jsonb_strip_nulls(coalesce(${json(details)}::jsonb, '{}') || jsonb_build_object('ticket', approval.ticket)), '{}')::json
    from principals requester
    left join approvals approval on approval.id = coalesce(
      (select standing_approval_id from calls where id = ${call?.id}), (select max(id) from approvals where call_id = ${call?.id}))
    left join principals decider on decider.id = approval.decider_id
    left join principals first on first.id = approval.first_approver_id
    where requester.id = ${userId}
    on conflict (call_id) do update set result = excluded.result`;
}

export const auditRow = z.object({
  id: z.int(),
  time: timestamp,
  user: z.string(),
  operation: z.string(),
  runId: id.nullable(),
  callId: id.nullable(),
  node: z.string().nullable().describe('The names of the objects that it was aimed at'),
  objectIds: z.array(id),
  command: z.string().nullable(),
  class: commandClass.nullable(),
  approvalId: id.nullable(),
  approval: z
    .string()
    .nullable()
    .describe("The approval's state; `unasked` for a change under Go Nuts, null when none was needed"),
  approver: z.string().nullable(),
  result: z.string(),
  details: z.unknown(),
  subject: z.string().nullable().describe('The name of the user, setting or other resource that was changed'),
  changes: z
    .array(fieldChange)
    .nullable()
    .describe('Values before and after, without secrets. Only admins and whoever made the change see them'),
});
type AuditRow = z.output<typeof auditRow>;

export const auditFilter = pageRequest.extend({
  objectId: id.optional(),
  runId: id.optional(),
  user: z.string().optional(),
  class: commandClass.optional(),
  from: timestamp.optional().describe('At or after this time'),
  to: timestamp.optional().describe('Before this time'),
});

/** Admins see every row. Others see their own, and what was done to objects that they can read, except grants. */
export async function listAudit(
  db: Db,
  actor: Actor,
  filter: z.output<typeof auditFilter>,
): Promise<Page<AuditRow>> {
  const className = classOf(sql`effect`);
  // Checking the first object excludes most rows, and is far cheaper than checking all objects.
  const firstIsReadable = sql`object_ids[1] in (select id from objects where ${pathAllows(actor, sql`path`)})`;
  const rows = await db.all<AuditRow>`
    select id, time, user_name as "user", operation, run_id, call_id, object_ids, command, ${className} as class,
      nullif(array_to_string(object_names, ', '), '') as node, approval_id, approval, approver_name as approver,
      result, details, subject, case when ${hasRight(actor, 'administer')} or user_id = ${actor.id} then changes end as changes
    from audit
    where ${allOf(
      sql`${allObjectsAllow(actor, sql`object_ids`)} or (user_id = ${actor.id} and operation = 'delete-object')`,
      !hasRight(actor, 'administer') &&
        sql`user_id = ${actor.id} or (${firstIsReadable} and operation not in ('set-grant', 'remove-grant'))`,
      filter.objectId && sql`object_ids @> array[${filter.objectId}::integer]`,
      filter.runId && sql`run_id = ${filter.runId}`,
      filter.user && sql`lower(user_name) = lower(${filter.user})`,
      filter.class && sql`${className} = ${filter.class}`,
      filter.from && sql`time >= ${filter.from}`,
      filter.to && sql`time < ${filter.to}`,
    )} ${newestFirst(sql`id`, filter)}`;
  return toPage(rows, filter);
}
