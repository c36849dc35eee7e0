import type { Feature } from '../../engine/feature';
import { skill } from './alarm-skill';
import { operations as eventOperations } from './event-routes';
import { functions } from './functions';
import { operations as historyOperations } from './history-routes';
import { operations } from './routes';

export const feature = {
  functions,
  skill,
  operations: [...operations, ...eventOperations, ...historyOperations],
  topics: ['objects', 'alarms', 'events'],
} as const satisfies Feature;
