import type { Feature } from '../../engine/feature';
import { mount } from './export-routes';
import { pruneAudit } from './retention';
import { operations } from './routes';

export const feature = { operations, mount, retention: [pruneAudit] } as const satisfies Feature;
