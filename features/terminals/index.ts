import type { Feature } from '../../engine/feature';
import { mount, operations } from './routes';
import { skill } from './skill';

export const feature = { skill, operations, mount, topics: ['terminals'] } as const satisfies Feature;
