import type { Feature } from '../../engine/feature';
import { CHANGES_DUE } from './advance';
import { pruneChanges } from './retention';
import { operations } from './routes';
import { skill } from './skill';

export { acceptDraft } from './accept-draft';
export { advanceChange, type ChangeMove, type DueStep, returnToDraft } from './advance';
export { type Fleet, resolveFleet } from './fleet';
export { type ChangePlan, changePlan, zonedTime } from './plan';
export { type Change, type ChangeStep, OUTCOMES, updateChange } from './records';
export { renderPlan, sectionsOf } from './render';
export { startStandingChange } from './standing';
export { takeStep } from './steps';
export { hasSent } from './submission';
export { validatePlan } from './validate-plan';

export const feature = {
  skill,
  operations,
  topics: ['changes', 'secrets'],
  jobs: [{ workflow: 'change', due: CHANGES_DUE }],
  retention: [pruneChanges],
} as const satisfies Feature;
