import type { Services } from '../engine/gate/operation';
import { JOBS } from '../features';
import type { Plan, WorkflowName } from '../temporal/names';

export function runJobStep(
  services: Services,
  signal: AbortSignal,
  workflow: WorkflowName,
  id: number,
): Promise<Plan> {
  const step = JOBS.find((job) => job.workflow === workflow)?.step;
  if (!step) throw new Error(`No feature declares a job for the workflow type ${workflow}.`);
  return step({ ...services, signal }, id);
}
