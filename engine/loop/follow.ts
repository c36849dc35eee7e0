import type { Context } from '../gate/operation';
import { getRun, listSteps, type RunSummary, type StepView } from './run-views';

export type RunEvent =
  /** A step, sent when it is stored and again whenever one of its calls changes. */
  | { event: 'step'; id: number; data: StepView }
  /** Part of the reply that will take `position`: it replaces whatever followed `offset`. */
  | { event: 'text'; data: { position: number; offset: number; text: string } }
  | { event: 'state' | 'end'; data: RunSummary };

/**
 * Streams a run's events from a position until the run ends. The events are read from the database, so any
 * process can follow a run at any time.
 */
export async function* followRun(
  { db, bus, actor, signal }: Context,
  runId: number,
  from = 0,
): AsyncGenerator<RunEvent> {
  const sent = new Map<number | 'state', string>();
  const hasChanged = (key: number | 'state', value: unknown): boolean => {
    const before = sent.get(key);
    return sent.set(key, JSON.stringify(value)).get(key) !== before;
  };
  let unsettled = from;
  let next = from;
  let streamed = '';

  for await (const _ of bus.changes(`run:${runId}`, signal)) {
    const run = await getRun(db, actor, runId);
    const draft = await db.first<{
      position: number;
      text: string;
    }>`select * from drafts where run_id = ${runId}`;

    for (const step of await listSteps(db, runId, unsettled)) {
      if (hasChanged(step.position, step)) yield { event: 'step', id: step.position, data: step };
      if (step.position >= next) [next, streamed] = [step.position + 1, ''];
      if (step.position === unsettled && step.calls.every(({ status }) => status !== 'open'))
        sent.delete(unsettled++);
    }

    const text = draft?.position === next ? draft.text : '';
    if (text !== streamed) {
      const offset = text.startsWith(streamed) ? streamed.length : 0;
      yield { event: 'text', data: { position: next, offset, text: text.slice(offset) } };
      streamed = text;
    }

    if (run.endedAt) return yield { event: 'end', data: run };
    if (hasChanged('state', [run.state, run.retrying, run.waitReason, run.approvalIds, run.questionIds]))
      yield { event: 'state', data: run };
  }
}
