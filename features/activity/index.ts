import type { Feature } from '../../engine/feature';
import { skill } from './skill';

export const feature = { skill } as const satisfies Feature;
