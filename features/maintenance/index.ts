import { advanceMaintenance, MAINTENANCE_DUE } from '../../core/estate/maintenance';
import type { Feature } from '../../engine/feature';
import { pruneMaintenance } from './retention';
import { skill } from './skill';

export const feature = {
  skill,
  jobs: [
    {
      workflow: 'maintenance',
      due: MAINTENANCE_DUE,
      step: ({ db }, windowId) => advanceMaintenance(db, windowId),
    },
  ],
  retention: [pruneMaintenance],
} as const satisfies Feature;
