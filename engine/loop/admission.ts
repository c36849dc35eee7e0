import { z } from 'zod';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { defineSetting, readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import { publishRun } from '../gate/calls';
import type { Run } from './runs';

/** The lock of whoever hands out places. */
export const ADMISSION = 'admission';

const maxBackgroundRuns = defineSetting({
  name: 'AI.MaxBackgroundRuns',
  description:
    'Background runs at work with a model at once, each with all that it delegates. Scripts and approved calls have as many places again',
  schema: z.int().min(1).max(10_000),
  default: 16,
  onChange: fillAllSlots,
});

const maxInteractiveRuns = defineSetting({
  name: 'AI.MaxInteractiveRuns',
  description:
    'Chat turns at work with a model at once. Calls over MCP and approved calls have as many places again',
  schema: z.int().min(1).max(10_000),
  default: 32,
  onChange: fillAllSlots,
});

/**
 * People have places of their own, so no backlog of background work keeps them waiting.
 * So has work that needs no model, so that a slow provider cannot hold up an approved change.
 */
interface Pool {
  interactive: boolean;
  withoutModel: boolean;
}

const IS_INTERACTIVE = sql`(kind in ('chat', 'mcp'))`;

function poolOf({ kind, withoutModel }: Run): Pool {
  return { interactive: kind === 'chat' || kind === 'mcp', withoutModel };
}

/** Over `runs`: why a queued run waits, as a sentence. */
export const WAIT_REASON = sql`case
  when waits_for is not null then coalesce('It waits for its model provider. ' || outage,
    'Its model provider answers again, and the runs that waited go on one after another.')
  else format('It waits for a place, because all that %s allows are taken.',
    case when ${IS_INTERACTIVE} then ${maxInteractiveRuns.name}::text else ${maxBackgroundRuns.name}::text end) end`;

/** Whether the run holds a place now. If not, it is queued, and woken when it gets one. */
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

/** Queues the run behind its provider, and passes on the place that it held. */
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

/** Moves the run to a state that holds no place, and passes on the one that it held. */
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

/** Hands out places that no run's ending has passed on, as after the limit is raised. */
export async function fillAllSlots(tx: Db): Promise<void> {
  for (const interactive of [false, true]) {
    for (const withoutModel of [false, true])
      await wake(tx, 'run', ...(await fillSlots(tx, { interactive, withoutModel })));
  }
}

/**
 * A place serves a whole delegation tree. Trees that have already begun go first, as someone has just answered them. Then each place goes
 * to the user who holds the fewest, and then was served longest ago,
 * so one user's flood does not hold up another's single task.
 */
async function fillSlots(tx: Db, { interactive, withoutModel }: Pool): Promise<number[]> {
  await tx.serialize(ADMISSION);
  const places = await readSetting(tx, interactive ? maxInteractiveRuns : maxBackgroundRuns);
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
        limit greatest(${places} - (select count(*) from trees where placed), 0))
    )
    update runs set state = 'running' where id in (
      select id from runs join chosen using (root_id) where state = 'queued' and ${members}
      for no key update of runs skip locked)
    returning id`;
}
