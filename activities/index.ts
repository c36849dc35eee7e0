import { sendToWorkflows } from '../core/store/outbox';
import { findLatestTurn } from '../engine/chats/turns';
import type { Services } from '../engine/gate/operation';
import { advanceOperator, recordOperatorIteration } from '../engine/operators/advance';
import { checkApproval, concludeApproval, remindApprovers } from '../engine/runs/approvals';
import { advanceTask, recordTaskIteration } from '../engine/tasks/advance';
import type { WorkflowName } from '../temporal/names';
import { activity } from './boundary';
import { changeActivities } from './changes';
import { runJobStep } from './jobs';
import { runActivities } from './runs';

export type { ClearedCall } from '../engine/gate/clear';
export type { Move } from '../engine/loop/next-move';
export type { Wait } from '../engine/loop/waits';
export type { DueStep } from '../features/changes';

export type Activities = ReturnType<typeof createActivities>;

export function createActivities(services: Services) {
  const { db } = services;
  const onRow = <Result>(step: (db: Services['db'], id: number) => Promise<Result>) =>
    activity(services, (_, id: number) => step(db, id));

  return {
    ...runActivities(services),
    ...changeActivities(services),

    beginTaskIterationIfDue: activity(services, (_, taskId: number) => advanceTask(services, taskId)),
    recordTaskIteration: activity(services, (_, taskId: number) => recordTaskIteration(services, taskId)),

    beginOperatorIterationIfDue: onRow(advanceOperator),
    recordOperatorIteration: onRow(recordOperatorIteration),

    checkApproval: onRow(checkApproval),
    remindApprovers: onRow(remindApprovers),
    concludeApproval: onRow(concludeApproval),

    findLatestTurn: onRow(findLatestTurn),

    runJobStep: activity(services, (signal, workflow: WorkflowName, subjectId: number) =>
      runJobStep(services, signal, workflow, subjectId),
    ),
    requestCancellation: activity(services, (_, workflow: WorkflowName, subjectId: number) =>
      db.transaction((tx) => sendToWorkflows(tx, workflow, [subjectId], { name: 'cancel' })),
    ),
  };
}
