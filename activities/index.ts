import { advanceMaintenance } from '../core/estate/maintenance';
import { advanceTriage } from '../engine/agents/triage';
import { advanceChat } from '../engine/chats/turns';
import type { Services } from '../engine/gate/services';
import { advanceOperator } from '../engine/operators/advance';
import { processApprovalDeadlines } from '../engine/runs/approvals';
import { advanceTask } from '../engine/tasks/advance';
import { runUpkeep } from '../engine/upkeep';
import { reconcileAlerts } from '../features/alerts/intake';
import { startAnalyses } from '../features/incidents/analysis/start';
import { recheckSignOns } from '../features/sign-on/recheck';
import { syncWhenDue } from '../features/sources/schedule';
import type { Plan } from '../temporal/names';
import { activity } from './boundary';
import { type ChangeActivities, changeActivities } from './changes';
import { processEventBatches } from './events';
import { type MetricActivities, metricActivities } from './metrics';
import { deliverNotice } from './notifications';
import { runPollLoop } from './polling';
import { type RunActivities, runActivities } from './runs';

export type { ClearedCall } from '../engine/gate/clear';
export type { Move } from '../engine/loop/next-move';
export type { DueStep } from '../features/changes/advance';

type Planner = (subjectId: number) => Promise<Plan>;

export interface Activities extends RunActivities, ChangeActivities, MetricActivities {
  advanceTask: Planner;
  tendApproval: Planner;
  advanceOperator: Planner;
  advanceChat: Planner;
  advanceTriage: Planner;
  advanceMaintenance: Planner;
  processEvents: Planner;
  startAnalyses: Planner;
  pollNodes: Planner;
  syncSource: Planner;
  keepUp: Planner;
  deliverNotice: Planner;
}

export function createActivities(services: Services): Activities {
  const { db } = services;
  return {
    ...runActivities(services),
    ...changeActivities(services),
    ...metricActivities(services),
    advanceTask: activity(services, (_, taskId) => advanceTask(db, taskId)),
    tendApproval: activity(services, (_, approvalId) => processApprovalDeadlines(db, approvalId)),
    advanceOperator: activity(services, (_, operatorId) => advanceOperator(db, operatorId)),
    advanceChat: activity(services, (_, chatId) => advanceChat(db, chatId)),
    advanceTriage: activity(services, (_, agentId) => advanceTriage(services, agentId)),
    advanceMaintenance: activity(services, (_, windowId) => advanceMaintenance(db, windowId)),
    processEvents: activity(services, (signal) => processEventBatches(services, signal)),
    startAnalyses: activity(services, () => startAnalyses(services)),
    pollNodes: activity(services, (signal) => runPollLoop(db, signal)),
    syncSource: activity(services, (signal, sourceId) => syncWhenDue(services, sourceId, signal)),
    deliverNotice: deliverNotice(services),
    keepUp: activity(services, (signal) =>
      runUpkeep(db, [() => reconcileAlerts(services, signal), () => recheckSignOns(services)], signal),
    ),
  };
}
