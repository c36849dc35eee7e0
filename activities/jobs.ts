import { advanceMaintenance } from '../core/estate/maintenance';
import { runPollLoop } from '../core/estate/poll-loop';
import { deliverNext } from '../core/messages/deliver';
import { advanceTriage } from '../engine/agents/triage';
import type { Services } from '../engine/gate/services';
import { runUpkeep } from '../engine/upkeep';
import { reconcileAlerts } from '../features/alerts/intake';
import { processEventBatches } from '../features/event-rules/batches';
import { startAnalyses } from '../features/incidents/analysis/start';
import { sendNotice } from '../features/messages/channels';
import { collectMetrics } from '../features/metrics/collect';
import { buildProfiles } from '../features/metrics/profiles';
import { recheckSignOns } from '../features/sign-on/recheck';
import { syncWhenDue } from '../features/sources/schedule';
import type { Plan, WorkflowName } from '../temporal/names';

export function runJobStep(
  services: Services,
  signal: AbortSignal,
  workflow: WorkflowName,
  id: number,
): Promise<Plan> {
  const { db } = services;
  const steps: Record<string, () => Promise<Plan>> = {
    triage: () => advanceTriage(services, id),
    maintenance: () => advanceMaintenance(db, id),
    events: () => processEventBatches(services, signal),
    analyses: () => startAnalyses(services),
    poll: () => runPollLoop(db, signal),
    sync: () => syncWhenDue(services, id, signal),
    notification: () => deliverNext({ ...services, send: sendNotice }, id),
    collect: () => collectMetrics(services, signal),
    profile: () => buildProfiles(services, signal),
    upkeep: () =>
      runUpkeep(db, [() => reconcileAlerts(services, signal), () => recheckSignOns(services)], signal),
  };
  const step = steps[workflow];
  if (!step) throw new Error(`No feature declares a job for the workflow type ${workflow}.`);
  return step();
}
