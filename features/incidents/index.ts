import type { Feature } from '../../engine/feature';
import { operations } from './routes';
import { skill } from './skill';

export const feature = { skill, operations, topics: ['incidents'] } as const satisfies Feature;
