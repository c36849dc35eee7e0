import type { Feature } from '../feature';
import { operations } from './routes';

export const feature = { operations } as const satisfies Feature;
