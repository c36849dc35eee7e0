import type { Feature } from '../../engine/feature';
import { COLLECTION_DUE, collectMetrics } from './collect';
import { pruneSamples } from './history';
import { buildProfiles, PROFILES_DUE } from './profiles';
import { operations } from './routes';
import { skill } from './skill';
import { operations as snmpOperations } from './snmp-routes';

export { rounded } from './samples';
export { THRESHOLD_SOURCE } from './thresholds';

export const feature = {
  skill,
  operations: [...operations, ...snmpOperations],
  topics: ['metrics'],
  jobs: [
    { workflow: 'collect', due: COLLECTION_DUE, step: (context) => collectMetrics(context, context.signal) },
    { workflow: 'profile', due: PROFILES_DUE, step: (context) => buildProfiles(context, context.signal) },
  ],
  retention: [pruneSamples],
} as const satisfies Feature;
