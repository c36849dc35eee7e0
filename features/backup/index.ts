import type { Feature } from '../../engine/feature';
import { operations } from './routes';

export { quarantineRestored } from './quarantine';

export const feature = { operations, topics: ['holds'] } as const satisfies Feature;
