import type { Feature } from '../../engine/feature';
import { operations } from './routes';
import { skill } from './skill';
import { operations as snmpOperations } from './snmp-routes';

export const feature = {
  skill,
  operations: [...operations, ...snmpOperations],
  topics: ['metrics'],
} as const satisfies Feature;
