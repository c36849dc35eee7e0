import type { Feature } from '../feature';
import { operations } from './routes';
import { skill } from './skill';

export const feature = { skill, operations, topics: ['tasks'] } as const satisfies Feature;
