import { hasRight } from '../../core/access/actor';
import { sql } from '../../core/store/sql';
import type { Feature } from '../../engine/feature';
import { mount, operations } from './routes';
import { skill } from './skill';
import { ownTerminals, pruneTerminals } from './terminals';

export const feature = {
  skill,
  operations,
  mount,
  topics: ['terminals'],
  retention: [pruneTerminals],
  findTerminal: async (db, actor, id) =>
    hasRight(actor, 'use-terminal') ? (await ownTerminals(db, actor, sql`id = ${id}`))[0] : undefined,
} as const satisfies Feature;
