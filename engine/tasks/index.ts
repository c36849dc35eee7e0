import type { Feature } from '../feature';
import { TASKS_DUE } from './due';
import { operations } from './routes';
import { skill } from './skill';

export const feature = {
  skill,
  operations,
  topics: ['tasks'],
  jobs: [{ workflow: 'task', due: TASKS_DUE }],
} as const satisfies Feature;
