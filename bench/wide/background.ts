import { loadActor } from '../../core/access/load-actor';
import { requireFound } from '../../core/common/errors';
import { changesSince, currentCursor, hasNewMajorAlarm } from '../../core/estate/digest';
import { selectNodes } from '../../core/estate/objects';
import type { JobContext } from '../../engine/feature';
import { runUpkeep } from '../../engine/upkeep';
import { FEATURES } from '../../features';
import { type Group, rowOf } from './rows';

/** The `upkeep` hooks need a worker's services, which this process does not have. */
const DATABASE_ONLY = FEATURES.map((feature) => ({ ...feature, upkeep: undefined }));

/** What workers do all day. It has no route, so it is called in this process. */
export const background: Group = {
  name: 'Background work',
  limit: { ms: 200, spareMs: 2000 },
  samples: 3,
  async rows({ estate: { db }, user, scale }) {
    if (scale > 1) return [];
    const actor = requireFound(await loadActor(db, user.own + 1), user.name);
    const cursor = await currentCursor(db);
    const context = { db, signal: new AbortController().signal } as JobContext;
    return [
      rowOf('A digest of the last hour', () => changesSince(db, actor, null)),
      rowOf('A digest with nothing new', () => changesSince(db, actor, cursor)),
      rowOf('Check for a new major alarm', () => hasNewMajorAlarm(db, actor, cursor)),
      rowOf('Select every node by tag', () => selectNodes(db, actor, { tag: 'edge' })),
      ...(user.name === 'admin' ? [rowOf('The upkeep pass', () => runUpkeep(context, DATABASE_ONLY))] : []),
    ];
  },
};
