import { invokeCall } from '../engine/gate/invoke';
import type { Services } from '../engine/gate/operation';
import { cancelRun, recordFault, untilCancelled } from '../engine/loop/ending';
import { describeRun, type RunLabels } from '../engine/loop/labels';
import { runModelStep } from '../engine/loop/model-step';
import { type AgentServices, type Move, nextMove } from '../engine/loop/next-move';
import { loadRun } from '../engine/loop/runs';
import { Transcripts } from '../engine/loop/transcript';
import { stepScript } from '../features/scripts';
import { activity, isExpected } from './boundary';

export interface RunActivities {
  nextMove(runId: number): Promise<Move>;
  callModel(runId: number, iteration: number): Promise<Move>;
  /** A call that runs `alone` also returns the move that follows it. */
  callFunction(runId: number, callId: number, alone: boolean): Promise<Move | undefined>;
  describeRun(runId: number): Promise<RunLabels>;
  cancelRun(runId: number): Promise<void>;
}

export function runActivities(services: Services): RunActivities {
  const transcripts = new Transcripts();

  /** One step of a run. It is cut short when the run is cancelled, and a fault that keeps coming back ends the run. */
  const step = <Result>(
    signal: AbortSignal,
    runId: number,
    work: (agent: AgentServices, cancelled: AbortSignal) => Promise<Result>,
  ): Promise<Result | undefined> =>
    untilCancelled(services, runId, async (cancelled) => {
      try {
        return await work(
          { ...services, transcripts, signal: AbortSignal.any([signal, cancelled]) },
          cancelled,
        );
      } catch (error) {
        if (cancelled.aborted || (!isExpected(error) && (await recordFault(services.db, runId))))
          return undefined;
        throw error;
      }
    });

  const move = async (signal: AbortSignal, runId: number): Promise<Move> =>
    (await step(signal, runId, (agent) => nextMove(agent, runId))) ?? move(signal, runId);

  return {
    nextMove: activity(services, move),
    callModel: activity(services, async (signal, runId, iteration) => {
      const next = await step(signal, runId, async (agent) => {
        const run = await loadRun(agent.db, runId);
        if (!run.script) return runModelStep(agent, run, iteration);
        await stepScript(agent, run, run.script, iteration);
        return undefined;
      });
      return next ?? move(signal, runId);
    }),
    callFunction: activity(services, async (signal, runId, callId, alone) => {
      await step(signal, runId, (agent, cancelled) => invokeCall(agent, callId, cancelled));
      return alone ? move(signal, runId) : undefined;
    }),
    describeRun: activity(services, (_, runId) => describeRun(services.db, runId)),
    cancelRun: activity(services, async (_, runId) => {
      await cancelRun(services.db, runId, 'Cancelled in Temporal.');
    }),
  };
}
