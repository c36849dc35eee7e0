import type { Feature } from '../../engine/feature';
import { mount } from './intake-routes';
import { operations } from './routes';
import { skill } from './skill';

export const feature = { skill, operations, mount } as const satisfies Feature;
