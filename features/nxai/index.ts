import type { Feature } from '../../engine/feature';
import { operations } from './routes';

/** Typed as any feature, because the typed client does not use these routes. */
export const feature: Feature = { operations };
