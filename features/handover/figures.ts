import { allObjectsAllow } from '../../core/access/visibility';
import { sql } from '../../core/store/sql';
import type { Context } from '../../engine/gate/operation';
import type { Fix } from '../incidents';
import { type Story, secondsBetween } from './period';
import type { Handover } from './schema';

/** The figures that say how far Nocturne can be trusted. */
export async function figuresOf(
  { db, actor }: Context,
  since: Date,
  incidents: Story[],
  fixes: Fix[],
): Promise<Handover['figures']> {
  // A script's or a person's own request is not a proposal.
  const proposalsAccepted = await db.one<{ count: number; of: number }>`
    select count(*) filter (where approvals.state = 'approved') as count, count(*) as of
    from approvals join runs on runs.id = run_id
    where decided_at >= ${since} and approvals.state in ('approved', 'rejected') and effect = 'write'
      and runs.script is null and runs.kind <> 'playbook' and object_ids <> '{}' and ${allObjectsAllow(actor, sql`object_ids`)}`;
  const ended = fixes.filter(({ outcome }) => outcome.state !== 'running');
  const medianTo = (end: 'diagnosedAt' | 'recoveredAt'): number | null =>
    median(incidents.flatMap((story) => (story[end] ? secondsBetween(story.beganAt, story[end]) : [])));
  return {
    proposalsAccepted,
    fixesVerified: {
      count: ended.filter(({ outcome }) => outcome.state === 'verified').length,
      of: ended.length,
    },
    secondsToDiagnosis: medianTo('diagnosedAt'),
    secondsToRepair: medianTo('recoveredAt'),
  };
}

function median(values: number[]): number | null {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [sorted[Math.ceil(sorted.length / 2) - 1], sorted[Math.floor(sorted.length / 2)]];
  return low === undefined || high === undefined ? null : Math.round((low + high) / 2);
}
