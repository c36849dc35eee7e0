import { z } from 'zod';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { defineSetting, readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import { publishRun } from '../gate/calls';
import type { Run } from './runs';

/** The name of the lock that is held while run slots are assigned. */
export const ADMISSION = 'admission';

/** In `runs.waits_for`, in place of a provider's name, which cannot contain a bracket. */
export const COST_LIMIT = '[cost limit]';

const maxBackgroundRuns = defineSetting({
  name: 'AI.MaxBackgroundRuns',
  description:
    'How many background runs may use a model at once. A run and its delegated runs count as one. Scripts and approved calls have a separate limit of the same size',
  schema: z.int().min(1).max(10_000),
  default: 16,
  onChange: fillAllSlots,
});

const maxInteractiveRuns = defineSetting({
  name: 'AI.MaxInteractiveRuns',
  description:
    'How many chat turns may use a model at once. MCP calls and approved calls have a separate limit of the same size',
  schema: z.int().min(1).max(10_000),
  default: 32,
  onChange: fillAllSlots,
});

/**
 * Interactive runs have their own slots, so that background work never keeps people waiting. Work that needs
 * no model also has its own slots, so that a slow provider cannot delay an approved change.
 */
interface Pool {
  interactive: boolean;
  withoutModel: boolean;
}

const IS_INTERACTIVE = sql`(kind in ('chat', 'mcp'))`;

function poolOf({ kind, withoutModel }: Run): Pool {
  return { interactive: kind === 'chat' || kind === 'mcp', withoutModel };
}

/** An expression on `runs`: a sentence that says why a queued run is waiting. */
export const WAIT_REASON = sql`case
  when waits_for = ${COST_LIMIT}
    then 'It waits until midnight UTC, because models have cost all that AI.DailyCostLimit allows today.'
  when waits_for is not null then coalesce('It waits for its model provider. ' || outage,
    'Its model provider answers again, and the runs that waited go on one after another.')
  else format('It waits for a place, because all that %s allows are taken.',
    case when ${IS_INTERACTIVE} then ${maxInteractiveRuns.name}::text else ${maxBackgroundRuns.name}::text end) end`;

/** Returns whether the run has a slot now. If not, it is queued, and woken when it gets a slot. */
export async function admitRun(tx: Db, run: Run, needsModel: boolean): Promise<boolean> {
  if (run.state === 'running' && !(needsModel && run.withoutModel)) return true;
  await tx.run`
    update runs set state = 'queued', queued_at = coalesce(queued_at, now()), without_model = ${!needsModel}, waits_for = null
    where id = ${run.id}`;
  const admitted = await fillSlots(tx, { ...poolOf(run), withoutModel: !needsModel });
  await wake(tx, 'run', ...admitted.filter((id) => id !== run.id));
  await handOverSlot(tx, run);
  return admitted.includes(run.id);
}

/** Queues the run until its provider answers again, and frees its slot. */
export async function queueForProvider(
  tx: Db,
  run: Run,
  provider: string,
  reason: string | null,
): Promise<void> {
  await tx.run`
    update runs set state = 'queued', queued_at = coalesce(queued_at, now()), waits_for = ${provider}, outage = ${reason},
      outage_since = coalesce(outage_since, now())
    where id = ${run.id}`;
  await handOverSlot(tx, run);
}

export async function queueAtCostLimit(tx: Db, run: Run): Promise<void> {
  await tx.run`
    update runs set state = 'queued', queued_at = coalesce(queued_at, now()), waits_for = ${COST_LIMIT} where id = ${run.id}`;
  await handOverSlot(tx, run);
}

/** Moves the run to a state that needs no slot, and frees its slot. */
export async function releaseRunSlot(
  tx: Db,
  run: Run,
  state: Exclude<Run['state'], 'queued' | 'running'>,
): Promise<void> {
  await tx.run`update runs set state = ${state}, waits_for = null where id = ${run.id}`;
  await handOverSlot(tx, run);
}

/** `run` is as it was before its state changed. */
async function handOverSlot(tx: Db, run: Run): Promise<void> {
  if (run.state === 'running') await wake(tx, 'run', ...(await fillSlots(tx, poolOf(run))));
  await publishRun(tx, run.id);
}

/** Assigns all free slots, for example after the limit was raised. */
export async function fillAllSlots(tx: Db): Promise<void> {
  for (const interactive of [false, true]) {
    for (const withoutModel of [false, true])
      await wake(tx, 'run', ...(await fillSlots(tx, { interactive, withoutModel })));
  }
}

/**
 * One slot serves a whole delegation tree. Trees that have already started go first, because someone has just
 * answered them. Next comes the user with the fewest slots, and then the user who was served longest ago, so
 * that one user's many tasks cannot delay another user's single task.
 */
async function fillSlots(tx: Db, { interactive, withoutModel }: Pool): Promise<number[]> {
  await tx.serialize(ADMISSION);
  const slots = await readSetting(tx, interactive ? maxInteractiveRuns : maxBackgroundRuns);
  const members = sql`queued_at is not null and waits_for is null
    and ${IS_INTERACTIVE} = ${interactive} and without_model = ${withoutModel}`;
  return tx.column<number>`
    with trees as (
      select root_id, user_id, bool_or(state = 'running') as placed, min(queued_at) as queued_at,
        bool_or(input_tokens > 0 or parent_id is not null) as begun
      from runs where ended_at is null and state in ('queued', 'running') and ${members}
      group by root_id, user_id
    ), ranked as (
      select *, row_number() over (partition by user_id order by placed desc, queued_at, root_id) as share from trees
    ), chosen as (
      select root_id from trees where placed
      union (
        select root_id from ranked where not placed
        order by begun desc, share, (select max(ended_at) from runs where user_id = ranked.user_id) nulls first,
          queued_at, root_id
        limit greatest(${slots} - (select count(*) from trees where placed), 0))
    )
    update runs set state = 'running' where id in (
      select id from runs join chosen using (root_id) where state = 'queued' and ${members}
      for no key update of runs skip locked)
    returning id`;
}
