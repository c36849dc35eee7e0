import type { Feature } from '../../engine/feature';
import { skill } from './skill';

export const feature = { skill, topics: ['event-rules'] } as const satisfies Feature;
