import { z } from 'zod';
import { SYSTEM_ACTOR } from '../../core/access/actor';
import { taggedWith } from '../../core/estate/objects';
import { wake } from '../../core/store/outbox';
import { defineSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import { EVERYTHING } from '../../temporal/names';

export const interval = defineSetting({
  name: 'Snapshots.IntervalHours',
  description: 'The most hours between two snapshots of a node. With 0, none is taken in the background.',
  question:
    'Should Nocturne log in to every node every few hours and around each change, to read its state and record what changed?',
  schema: z.int().min(0).max(720),
  default: 4,
  onChange: (tx) => wake(tx, 'snapshots', EVERYTHING),
});

export const OFF_TAG = 'no-snapshots';

/** A condition on `objects`. */
export const TURNED_OFF = sql`(${taggedWith(SYSTEM_ACTOR, OFF_TAG)})`;
