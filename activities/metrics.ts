import type { Services } from '../engine/gate/services';
import { collectMetrics } from '../features/metrics/collect';
import { buildProfiles } from '../features/metrics/profiles';
import type { Plan } from '../temporal/names';
import { activity } from './boundary';

export interface MetricActivities {
  collectMetrics(): Promise<Plan>;
  buildProfiles(): Promise<Plan>;
}

export function metricActivities(services: Services): MetricActivities {
  return {
    collectMetrics: activity(services, (signal) => collectMetrics(services, signal)),
    buildProfiles: activity(services, (signal) => buildProfiles(services, signal)),
  };
}
