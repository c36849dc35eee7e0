import { EVERYTHING } from '../temporal/names';
import { local, remote } from './activities';
import { followPlan } from './follow-plan';

/** Waits for a person's decision, reminds them, and expires the approval if none comes. */
export function approval(approvalId: number): Promise<void> {
  return followPlan(approvalId, local.tendApproval);
}

/** Runs each turn of a chat as a child. Between turns it ends, so an idle chat costs nothing. */
export function chat(chatId: number): Promise<void> {
  return followPlan(chatId, local.advanceChat);
}

/** Starts each iteration of a task when it is due, as a child run, and ends with the task. */
export function task(taskId: number): Promise<void> {
  return followPlan(taskId, local.advanceTask);
}

/** The perpetual loop: sleep as long as the operator chose, or until an alarm, then run an iteration as a child. */
export function operator(operatorId: number): Promise<void> {
  return followPlan(operatorId, local.advanceOperator);
}

/** Holds an agent's new alarms until the storm settles and its cap allows, starts one task for them all, and ends. */
export function triage(agentId: number): Promise<void> {
  return followPlan(agentId, local.advanceTriage);
}

/** Opens a maintenance window at its time, and at its end releases the alarms that still fire. */
export function maintenance(windowId: number): Promise<void> {
  return followPlan(windowId, local.advanceMaintenance);
}

/** Sends one channel's queue, a notice at a time and at the pace that it allows, and ends when it is empty. */
export function notification(channelId: number): Promise<void> {
  return followPlan(channelId, remote.deliverNotice);
}

/** Syncs one source at its interval, and ends when it has none. */
export function sync(sourceId: number): Promise<void> {
  return followPlan(sourceId, remote.syncSource);
}

/** Polls every metric, and ends when none is left to poll. */
export function collect(): Promise<void> {
  return followPlan(EVERYTHING, remote.collectMetrics);
}

/** Keeps anomaly profiles up to date. It waits on a model, which polling must never do. */
export function profile(): Promise<void> {
  return followPlan(EVERYTHING, remote.buildProfiles);
}

/** Starts each incident's analysis once its storm has gathered and the cap allows, and ends when none waits. */
export function analyses(): Promise<void> {
  return followPlan(EVERYTHING, remote.startAnalyses);
}

/** Puts events through the policy, a batch at a time, for as long as any rule is enabled. */
export function events(): Promise<void> {
  return followPlan(EVERYTHING, remote.processEvents);
}

/** Checks that nodes answer, a batch at a time. One workflow serves the whole estate. */
export function poll(): Promise<void> {
  return followPlan(EVERYTHING, remote.pollNodes);
}

/** Wakes overdue work, deletes what is past its retention, and sends the heartbeat. */
export function upkeep(): Promise<void> {
  return followPlan(EVERYTHING, remote.keepUp);
}
