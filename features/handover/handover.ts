import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { dateOf, moment } from '../../core/common/moment';
import { sql } from '../../core/store/sql';
import type { Context } from '../../engine/gate/operation';
import { selectFixes } from '../incidents';
import { costSince } from './cost';
import { figuresOf } from './figures';
import { openItems, waitingItems } from './now';
import { alarmsWithoutIncident, changeItem, incidentItem, incidentsSince } from './period';
import { type Handover, MAX_ITEMS, sectionOf } from './schema';

export const handoverRequest = z.object({ since: moment.default('-12h') });

/** What happened since a time, and what is left, as far as the actor may see it. No model writes any of it. */
export async function getHandover(
  context: Context,
  request: z.output<typeof handoverRequest>,
): Promise<Handover> {
  const { db, actor } = context;
  const [since, until] = [dateOf(request.since), new Date()];
  if (since > until) throw new Refusal('invalid', 'since: It must be in the past');

  const incidents = await incidentsSince(context, since);
  const fixes = await selectFixes(
    db,
    actor,
    sql`select distinct call_id from ledger where sent_at >= ${since}`,
    MAX_ITEMS + 1,
  );
  const alarms = await alarmsWithoutIncident(context, sql`alarms.created_at >= ${since}`);
  return {
    since,
    until,
    broke: sectionOf([...incidents.map(incidentItem), ...alarms]),
    changed: sectionOf(fixes.map(changeItem)),
    open: sectionOf(await openItems(context)),
    waiting: sectionOf(await waitingItems(context)),
    cost: await costSince(db, actor, since),
    figures: await figuresOf(context, since, incidents.slice(0, MAX_ITEMS), fixes.slice(-MAX_ITEMS)),
  };
}
