import type { Feature } from '../../engine/feature';
import { operations as policyOperations } from './policy-routes';
import { operations } from './routes';
import { functions, skill } from './skill';

export { assessCommands, command } from './commands';
export { selectFleet, selection } from './fleet';
export { commandSender, resultOf, timeoutSeconds } from './sending';

export const feature = {
  functions,
  skill,
  operations: [...operations, ...policyOperations],
} as const satisfies Feature;
