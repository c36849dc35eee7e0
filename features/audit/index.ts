import type { Feature } from '../../engine/feature';
import { mount } from './export-routes';
import { operations } from './routes';

export const feature = { operations, mount } as const satisfies Feature;
