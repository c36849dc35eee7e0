import type { Feature } from '../../engine/feature';
import { mount } from './routes';

export const feature = { mount } as const satisfies Feature;
