import type { Feature } from '../../engine/feature';
import { operations as changePolicyOperations } from './change-policy-routes';
import { operations } from './routes';

export const feature = {
  operations: [...operations, ...changePolicyOperations],
  topics: ['approvals', 'ledger'],
} as const satisfies Feature;
