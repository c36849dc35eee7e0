import { diffArrays } from 'diff';
import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { callView, getRun, listSteps, runSummary } from './run-views';

type CallView = z.output<typeof callView>;

export const comparison = z.object({
  before: runSummary,
  after: runSummary,
  calls: z
    .array(z.object({ before: callView.nullable(), after: callView.nullable() }))
    .describe('In order. A call that both runs made, with the same arguments, shares a row'),
});

export async function compareRuns(
  db: Db,
  actor: Actor,
  runId: number,
  otherId?: number,
): Promise<z.output<typeof comparison>> {
  const after = await getRun(db, actor, runId);
  const beforeId = otherId ?? after.replayOf;
  if (!beforeId)
    throw new Refusal('invalid', `with: run ${runId} is not a replay, so name the run to compare it with`);
  const before = await getRun(db, actor, beforeId);

  const callsOf = async (id: number): Promise<CallView[]> =>
    (await listSteps(db, id)).flatMap(({ calls }) => calls);
  const key = (call: CallView): string => JSON.stringify([call.name, call.arguments]);
  const [left, right] = [await callsOf(before.id), await callsOf(after.id)];
  const calls = diffArrays(left.map(key), right.map(key)).flatMap(({ value, added, removed }) =>
    value.map(() => ({
      before: added ? null : (left.shift() ?? null),
      after: removed ? null : (right.shift() ?? null),
    })),
  );
  return { before, after, calls };
}
