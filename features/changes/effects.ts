import { SYSTEM_ACTOR } from '../../core/access/actor';
import { messageOf } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { shorten } from '../../core/common/text';
import { readSetting } from '../../core/store/settings';
import { configuration, savePart } from '../inventory';
import {
  changesSince,
  describeChange,
  refreshSnapshots,
  type StateChange,
  snapshotInterval,
} from '../snapshots';
import type { ChangeJob } from './job';

/** What a change leaves on record besides its own steps. None of it may hold up or fail the change. */

const log = logger('changes');
const SNAPSHOT_MS = 10_000;
const MAX_LISTED = 50;

export async function leaveBackup(job: ChangeJob, text: string | undefined): Promise<void> {
  if (text) await unlessFailed(job, () => savePart(job.services, job.node.target.id, configuration, [text]));
}

/** Returns the time by which the snapshot was stored, or undefined if none was. */
export function takeSnapshot(job: ChangeJob): Promise<string | undefined> {
  const { services, node } = job;
  return unlessFailed(job, async () => {
    if ((await readSetting(services.db, snapshotInterval)) === 0) return undefined;
    const { stale } = await refreshSnapshots({ ...services, actor: SYSTEM_ACTOR }, [node.target], {
      deadlineMs: SNAPSHOT_MS,
    });
    // A `Date` has no microseconds, so the time is rounded up to lie after the snapshot's own rows.
    const [now] = await services.db.column<Date>`select now() + interval '1 millisecond' as now`;
    return stale.length === 0 ? now?.toISOString() : undefined;
  });
}

/** Returns undefined if either snapshot is missing. The configuration is left out, because the diff shows it. */
export async function compareSnapshots(job: ChangeJob): Promise<string[] | undefined> {
  const { takenAt } = job.snapshots;
  if (!takenAt || !(await takeSnapshot(job))) return undefined;
  return unlessFailed(job, async () => {
    const changes = await changesSince(
      { ...job.services, actor: SYSTEM_ACTOR },
      [job.node.target.id],
      new Date(takenAt),
    );
    const lines = netChanges(changes.filter(({ part }) => part !== 'configuration')).map((change) =>
      shorten(describeChange(change), 300),
    );
    return lines.length > MAX_LISTED
      ? [...lines.slice(0, MAX_LISTED), `And ${lines.length - MAX_LISTED} more.`]
      : lines;
  });
}

/** Other snapshots may lie between the two, so a fact that changed and changed back is left out. States come first. */
function netChanges(oldestFirst: StateChange[]): StateChange[] {
  const byFact = new Map<string, StateChange>();
  for (const change of oldestFirst) {
    const fact = JSON.stringify([change.part, change.component, change.key]);
    byFact.set(fact, { ...(byFact.get(fact) ?? change), after: change.after });
  }
  return [...byFact.values()]
    .filter(({ before, after }) => before !== after)
    .sort((one, other) => other.nature.localeCompare(one.nature));
}

async function unlessFailed<Result>(
  { services, change }: ChangeJob,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    services.signal.throwIfAborted();
    log.warn({ changeId: change.id, reason: messageOf(error) }, 'a change left no snapshot or backup');
    return undefined;
  }
}
