import type { Plan } from '../../../temporal/names';
import type { Unattributed } from '../../gate/screen';
import { sql } from '../../store/sql';
import { actOnAlarms } from './alarm-actions';
import { type Firing, recordFirings } from './firings';
import { actOnIncidents } from './incident-actions';
import { loadSubjects, rulesFor } from './matching';
import { lockPolicy, takeBatch } from './progress';
import { loadPolicy } from './rules';
import { runServerActions } from './run-actions';
import { tellTroubles } from './troubles';

/** Puts one batch of events through the policy. Its actions commit with the cursor, so each is taken exactly once. */
export function processEvents(services: Unattributed): Promise<Plan> {
  return services.db.transaction(async (tx) => {
    await lockPolicy(tx);
    const eventIds = await takeBatch(tx);
    if (!eventIds) return { kind: 'end' };

    const policy = await loadPolicy(tx);
    // A clock that is set back shows a cursor some events again.
    const unseen = sql`not exists (select from rule_firings where event_id = events.id)`;
    const events = await loadSubjects(tx, sql`events.id = any(${eventIds}::bigint[]) and ${unseen}`);
    const firings = events.flatMap((event) =>
      rulesFor(policy, event).map((rule): Firing => ({ rule, event, deeds: [], counted: false })),
    );
    if (firings.length > 0) await act({ ...services, db: tx }, firings);
    return { kind: 'wait', waitMs: 0 };
  });
}

async function act(services: Unattributed, firings: Firing[]): Promise<void> {
  const { db: tx } = services;
  const allowed = firings.filter(({ event }) => !event.suppressed);
  // A recovery counts even in maintenance, or its alarm would be released afterwards as if it still fired.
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
  await tellTroubles(tx, firings);
  const depth = (firings[0]?.event.depth ?? 0) + 1;
  await tx.run`update events set depth = ${depth} where xid = pg_current_xact_id() and time >= now()`;
}
