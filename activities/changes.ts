import type { Services } from '../engine/gate/operation';
import type { ChangeStep } from '../features/changes';
import { advanceChange, type ChangeMove, takeStep } from '../features/changes';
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
