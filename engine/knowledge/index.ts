import type { Feature } from '../feature';
import { operations } from './routes';
import { skill } from './skill';
import { mount } from './upload';

export const feature = {
  skill,
  operations,
  mount,
  topics: ['documents', 'memories'],
} as const satisfies Feature;
