import type { Feature } from '../../engine/feature';
import { operations } from './routes';

export const feature = { operations } as const satisfies Feature;
