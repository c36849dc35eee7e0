import type { Feature } from '../../engine/feature';
import { loadResourceSkills } from './functions/resources';
import { operations } from './routes';
import { SYNCS_DUE, syncWhenDue } from './schedule';
import { skill } from './skill';

export const feature = {
  skill,
  storedSkills: loadResourceSkills,
  operations,
  jobs: [
    {
      workflow: 'sync',
      due: SYNCS_DUE,
      step: (context, sourceId) => syncWhenDue(context, sourceId, context.signal),
    },
  ],
} as const satisfies Feature;
