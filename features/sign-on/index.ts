import type { Feature } from '../../engine/feature';
import { mount, operations } from './routes';

export const feature = { operations, mount } as const satisfies Feature;
