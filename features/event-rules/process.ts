import { messageOf } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import type { Db } from '../../core/store/db';
import { isOutage } from '../../core/store/outage';
import { sql } from '../../core/store/sql';
import type { SystemContext } from '../../engine/gate/evaluate-call';
import type { Plan } from '../../temporal/names';
import { actOnAlarms } from './alarm-actions';
import { type Firing, recordFirings } from './firings';
import { actOnIncidents } from './incident-actions';
import { loadEventsWithContext, rulesFor } from './matching';
import { lockPolicy, takeBatch } from './progress';
import { notifyOfRuleProblems } from './rule-problems';
import { loadPolicy } from './rules';
import { runServerActions } from './run-actions';

const ATTEMPTS = 3;

interface Attempt {
  /** The number of events in the batch. Undefined if no event was waiting. */
  taken?: number;
  /** If acting on them failed, the whole batch was rolled back. */
  failure?: { firings: Firing[]; error: unknown };
}

/** Puts one batch of events through the policy. If the batch fails, its events are taken one at a time. */
export async function processEvents(services: SystemContext): Promise<Plan> {
  const { taken, failure } = await attemptBatch(services);
  if (taken === undefined) return { kind: 'end' };
  if (failure) for (let left = taken; left > 0; left--) await processOne(services);
  return { kind: 'wait', waitMs: 0 };
}

/** An event that fails every time is set aside, so that it does not hold up all later ones. */
async function processOne(services: SystemContext): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    services.signal.throwIfAborted();
    const { failure } = await attemptBatch(services, 1);
    if (!failure) return;
    if (attempt === ATTEMPTS) return setAside(services, failure.firings, failure.error);
  }
}

/** The actions commit with the cursor, so each runs exactly once. Errors that no event caused are rethrown. */
async function attemptBatch(services: SystemContext, size?: number): Promise<Attempt> {
  let taken: number | undefined;
  let firings: Firing[] = [];
  try {
    await services.db.transaction(async (tx) => {
      await lockPolicy(tx);
      const eventIds = await takeBatch(tx, size);
      taken = eventIds?.length;
      firings = eventIds ? await matchRules(tx, eventIds) : [];
      if (firings.length > 0) await act({ ...services, db: tx }, firings);
    });
    return { taken };
  } catch (error) {
    if (firings.length === 0 || isOutage(error) || services.signal.aborted) throw error;
    return { taken, failure: { firings, error } };
  }
}

async function matchRules(tx: Db, eventIds: number[]): Promise<Firing[]> {
  const policy = await loadPolicy(tx);
  // If the clock is set back, the cursor can return events that were already processed.
  const unseen = sql`not exists (select from rule_firings where event_id = events.id)`;
  const events = await loadEventsWithContext(tx, sql`events.id = any(${eventIds}::bigint[]) and ${unseen}`);
  return events.flatMap((event) =>
    rulesFor(policy, event).map((rule): Firing => ({ rule, event, results: [], counted: false })),
  );
}

/** Skips the event in `failed` without acting on it, records its firings as set aside, and notifies admins. */
async function setAside({ db, redact }: SystemContext, failed: Firing[], error: unknown): Promise<void> {
  const reason = shorten(await redact(messageOf(error)), 300);
  const firings = failed.map(
    ({ rule, event }): Firing => ({
      rule,
      event: { ...event, suppressed: 'set-aside' },
      results: [],
      counted: false,
      setAsideFor: reason,
    }),
  );
  await db.transaction(async (tx) => {
    await lockPolicy(tx);
    const [eventId] = (await takeBatch(tx, 1)) ?? [];
    if (eventId !== failed[0]?.event.id) throw new Error('The event to set aside is no longer the next one');
    await recordFirings(tx, firings);
    await notifyOfRuleProblems(tx, firings);
  });
}

async function act(services: SystemContext, firings: Firing[]): Promise<void> {
  const { db: tx } = services;
  const allowed = firings.filter(({ event }) => !event.suppressed);
  // Clear alarms even during maintenance. Otherwise the alarm would appear afterwards, although the fault is over.
  await actOnAlarms(
    tx,
    firings.filter(
      ({ event, rule }) =>
        !event.suppressed || (rule.alarm?.action === 'clear' && event.suppressed !== 'too-deep'),
    ),
  );
  await actOnIncidents(tx, allowed);
  await runServerActions(services, allowed);
  await recordFirings(tx, firings);
  await notifyOfRuleProblems(tx, firings);
  const depth = (firings[0]?.event.depth ?? 0) + 1;
  await tx.run`update events set depth = ${depth} where xid = pg_current_xact_id() and time >= now()`;
}
