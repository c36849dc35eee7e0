import { advanceChange, type ChangeMove } from '../core/changes/advance';
import type { ChangeStep } from '../core/changes/records';
import { takeStep } from '../core/changes/steps';
import type { Services } from '../core/gate/services';
import { activity } from './boundary';

export interface ChangeActivities {
  advanceChange(changeId: number): Promise<ChangeMove>;
  takeChangeStep(changeId: number, nodeId: number, step: ChangeStep): Promise<ChangeStep | undefined>;
}

export function changeActivities(services: Services): ChangeActivities {
  return {
    advanceChange: activity(services, (signal, changeId) => advanceChange({ ...services, signal }, changeId)),
    takeChangeStep: activity(services, (signal, changeId, nodeId, step) =>
      takeStep({ ...services, signal }, changeId, nodeId, step),
    ),
  };
}
