import type { Feature } from '../../engine/feature';
import { mount, operations } from './routes';
import { skill } from './skill';
import { pruneTerminals } from './terminals';

export const feature = {
  skill,
  operations,
  mount,
  topics: ['terminals'],
  retention: [pruneTerminals],
} as const satisfies Feature;
