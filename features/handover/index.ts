import type { Feature } from '../../engine/feature';
import { operations } from './routes';
import { skill } from './skill';

export const feature = { skill, operations } as const satisfies Feature;
