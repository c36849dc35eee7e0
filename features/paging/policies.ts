import { z } from 'zod';
import { loadActor } from '../../core/access/load-actor';
import { idsByName } from '../../core/access/principals';
import { objectAllows } from '../../core/access/visibility';
import { Refusal } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import type { EstateObject } from '../../core/estate/objects';
import { channelRef, findChannel } from '../../core/messages/channels';
import { wakePaging } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { json, sql } from '../../core/store/sql';

export const newSteps = z
  .array(
    z
      .strictObject({
        afterMinutes: z.int().min(0).max(10_080).describe('Counted from when the incident or approval began'),
        notify: z.array(z.string().min(1).max(100)).max(100).default([]).describe('Users and groups'),
        channel: channelRef.nullish(),
      })
      .refine(({ notify, channel }) => notify.length > 0 || channel, 'name a user, a group or a channel'),
  )
  .max(20)
  .describe('An empty list removes the policy');

const stepView = z.object({
  afterMinutes: z.int(),
  notify: z.array(z.string()),
  channel: z.string().nullable(),
  problem: z.string().nullable().describe('Why the step, or a part of it, would reach nobody'),
});

export const policyView = z.object({
  steps: z.array(stepView).describe('The steps that apply here'),
  inherited: z.boolean().describe('They are set on a container further up'),
  objectId: id,
});

export interface Step {
  afterMinutes: number;
  principalIds: number[];
  channelId: number | null;
}

export interface Policy {
  objectId: number;
  steps: Step[];
  createdAt: Date;
}

export function loadPolicies(db: Db): Promise<Policy[]> {
  return db.all<Policy>`select * from escalation_policies order by object_id`;
}

/** The policy of the nearest container that has one. */
export async function getPolicy(db: Db, object: EstateObject): Promise<z.output<typeof policyView>> {
  const policy = await db.first<Policy>`
    select * from escalation_policies where object_id = any(${object.path})
    order by array_position(${object.path}::integer[], object_id) desc limit 1`;
  const steps = [];
  for (const step of policy?.steps ?? []) {
    const { afterMinutes, principalIds, channelId } = step;
    const notify =
      await db.column<string>`select name from principals where id = any(${principalIds}) order by name`;
    const [channel = null] = await db.column<string>`select name from channels where id = ${channelId}`;
    steps.push({ afterMinutes, notify, channel, problem: await problemOf(db, object, step) });
  }
  return { objectId: object.id, steps, inherited: policy !== undefined && policy.objectId !== object.id };
}

export async function setPolicy(
  tx: Db,
  object: EstateObject,
  given: z.output<typeof newSteps>,
): Promise<void> {
  if (object.class !== 'container') {
    throw new Refusal('invalid', `An escalation policy is set on a container, and ${object.name} is not one`);
  }
  const steps: Step[] = [];
  for (const [index, { afterMinutes, notify, channel }] of given.entries()) {
    const step = {
      afterMinutes,
      principalIds: await idsByName(tx, 'user or group', notify, `steps.${index}.notify`),
      channelId: channel ? (await findChannel(tx, channel)).id : null,
    };
    const problem = await problemOf(tx, object, step);
    if (problem) throw new Refusal('invalid', `steps.${index}: ${problem}`);
    steps.push(step);
  }
  steps.sort((a, b) => a.afterMinutes - b.afterMinutes);

  if (steps.length === 0) await tx.run`delete from escalation_policies where object_id = ${object.id}`;
  else {
    await tx.run`
      insert into escalation_policies (object_id, steps) values (${object.id}, ${json(steps)})
      on conflict (object_id) do update set steps = excluded.steps`;
  }
  await wakePaging(tx);
}

async function problemOf(
  db: Db,
  object: EstateObject,
  { principalIds, channelId }: Step,
): Promise<string | null> {
  for (const principalId of principalIds) {
    const [name] = await db.column<string>`select name from principals where id = ${principalId}`;
    if (name === undefined) return 'A user or group of this step was deleted';
    if (!(await reachesReader(db, principalId, object.id))) {
      return `${name} would not be told, because that needs an enabled user who can read ${object.name}`;
    }
  }
  if (channelId === null) return null;
  const channel = await db.first<{ name: string; enabled: boolean; scopeId: number | null }>`
    select name, enabled, scope_id from channels where id = ${channelId}`;
  if (!channel) return 'The channel of this step was deleted';
  if (!channel.enabled) return `The channel ${channel.name} is disabled`;
  const covers = channel.scopeId === null || object.path.includes(channel.scopeId);
  return covers ? null : `The scope of the channel ${channel.name} does not cover ${object.name}`;
}

async function reachesReader(db: Db, principalId: number, objectId: number): Promise<boolean> {
  const userIds = await db.column<number>`
    select id from principals
    where kind = 'user' and (id = ${principalId} or id in (select user_id from memberships where group_id = ${principalId}))`;
  for (const userId of userIds) {
    const user = await loadActor(db, userId);
    if (user && (await db.first`select where ${objectAllows(user, sql`${objectId}::integer`)}`)) return true;
  }
  return false;
}
