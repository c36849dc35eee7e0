import type { Feature } from '../../engine/feature';
import { pruneSlack } from './retention';
import { operations } from './routes';
import { startSlack } from './service';

export const feature = {
  operations,
  retention: [pruneSlack],
  startWithApi: startSlack,
} as const satisfies Feature;
