import type { Feature } from '../../engine/feature';
import { operations } from './routes';
import { skill } from './skill';
import { pruneVersions } from './versions';

export const feature = { skill, operations, retention: [pruneVersions] } as const satisfies Feature;
