import { z } from 'zod';
import { cronAfter, cronExpression, timezoneName } from '../../core/common/cron';
import { timestamp } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { idsOf } from './checks';
import type { Target } from './operation';

const name = z.string().trim().min(1).max(100);
const time = z.iso.datetime({ offset: true });

/**
 * Reports the errors of the one freeze format that has all the given fields, or else describes both formats.
 */
function freezeErrors(forms: z.core.$ZodIssue[][]): string {
  const [meant, ...others] = forms.filter((issues) =>
    issues.every(({ code }) => code !== 'unrecognized_keys'),
  );
  if (!meant || others.length > 0)
    return 'A freeze has a name, and either from and until, or cron and minutes';
  return meant.map(({ path, message }) => [...path, message].join(': ')).join(', ');
}

const freeze = z.union(
  [
    z
      .strictObject({ name, from: time, until: time })
      .refine(({ from, until }) => new Date(from) < new Date(until), 'It must end after it begins'),
    z.strictObject({
      name,
      cron: cronExpression.describe('When it begins'),
      minutes: z.int().min(1).max(527_040),
      timezone: timezoneName.default('UTC'),
    }),
  ],
  { error: ({ errors }) => freezeErrors(errors) },
);
type Freeze = z.output<typeof freeze>;

export const changePolicy = z.object({
  readOnly: z.boolean().default(false).describe('No change is sent, as for a pilot'),
  freezes: z.array(freeze).max(100).default([]),
  requireTicket: z.boolean().default(false).describe('An approval must name a ticket'),
  secondApprover: z.boolean().default(false).describe('Two different people must approve'),
});
type ChangePolicy = z.output<typeof changePolicy>;

/** What the policies of all the containers above a call's targets add up to, right now. */
export const restrictions = z.object({
  barred: z.string().optional().describe('Why no change may be sent'),
  needsTicket: z.boolean(),
  needsSecondApprover: z.boolean(),
  override: z.string().optional().describe('Why a policy that would apply is lifted'),
});
export type Restrictions = z.output<typeof restrictions>;

/**
 * Only changes to devices (targets with an endpoint) are restricted. A change that is scheduled for later is
 * checked against the freezes and overrides at that time.
 */
export async function restrictionsOn(
  db: Db,
  targets: Target[] = [],
  notBefore?: Date | null,
): Promise<Restrictions> {
  const when = new Date(Math.max(Date.now(), notBefore?.getTime() ?? 0));
  const policies = await db.all<{ policy: ChangePolicy; node: string; override: string | null }>`
    select policy, min(nodes.name) as node, override
    from objects nodes join change_policies on object_id = any(nodes.path), lateral (
      select max(reason) as override from overrides where overrides.object_id = any(nodes.path)
        and until > greatest(now(), ${notBefore}::timestamptz)) lifted
    where nodes.id = any(${idsOf(targets.filter(({ endpoint }) => endpoint))})
    group by object_id, override`;

  const binding = policies.filter(({ override }) => override === null);
  return {
    barred: binding.map(({ policy, node }) => whyBlocked(policy, node, when)).find(Boolean),
    needsTicket: binding.some(({ policy }) => policy.requireTicket),
    needsSecondApprover: binding.some(({ policy }) => policy.secondApprover),
    override: policies.find(({ override }) => override !== null)?.override ?? undefined,
  };
}

function whyBlocked({ readOnly, freezes }: ChangePolicy, node: string, when: Date): string | undefined {
  const remedy = 'Only an emergency override by an admin lifts that.';
  if (readOnly) return `The change policy makes ${node} read-only. ${remedy}`;
  for (const window of freezes) {
    const { from, until } = occurrenceOf(window, when);
    if (from <= when && when < until)
      return `${node} is in the freeze "${window.name}" until ${until.toISOString()}. ${remedy}`;
  }
  return undefined;
}

/** For a recurring freeze, returns the first occurrence that has not ended by `now`. */
function occurrenceOf(window: Freeze, now: Date): { from: Date; until: Date } {
  if ('from' in window) return { from: new Date(window.from), until: new Date(window.until) };
  const lengthMs = window.minutes * 60_000;
  const from = cronAfter(window.cron, window.timezone, new Date(now.getTime() - lengthMs));
  return { from, until: new Date(from.getTime() + lengthMs) };
}

export const changePolicyView = changePolicy.extend({
  override: z
    .object({ reason: z.string(), until: timestamp })
    .nullable()
    .describe('The emergency override that was declared on this object'),
  inEffect: restrictions.describe(
    'The restrictions that apply now, including inherited policies and overrides',
  ),
});

export async function getChangePolicy(
  db: Db,
  object: Pick<Target, 'id' | 'name'>,
): Promise<z.output<typeof changePolicyView>> {
  const [own] =
    await db.column<ChangePolicy>`select policy from change_policies where object_id = ${object.id}`;
  const override = await db.first<{ reason: string; until: Date }>`
    select reason, until from overrides where object_id = ${object.id} and until > now()`;
  const inEffect = await restrictionsOn(db, [{ id: object.id, name: object.name, endpoint: 'any' }]);
  return { ...changePolicy.parse(own ?? {}), override: override ?? null, inEffect };
}

export async function setChangePolicy(db: Db, objectId: number, policy: ChangePolicy): Promise<void> {
  await db.run`
    insert into change_policies (object_id, policy) values (${objectId}, ${json(policy)})
    on conflict (object_id) do update set policy = excluded.policy`;
}

/** Lifts every change policy for the nodes at or below an object. Each change still needs its approval. */
export async function setOverride(db: Db, objectId: number, reason: string, minutes: number): Promise<void> {
  await db.run`
    insert into overrides (object_id, reason, until) values (${objectId}, ${reason}, now() + make_interval(mins => ${minutes}))
    on conflict (object_id) do update set reason = excluded.reason, until = excluded.until`;
}
