import { loadActor } from '../../core/access/load-actor';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { citationsIn, findEvidence, hasCitableCalls, withoutCitations } from './evidence';
import type { RunDecision, RunEnding } from './next-step';
import { FINISH } from './report';
import type { Run } from './runs';
import { type Answer, lineageOf, type Step } from './transcript';

export const ASK_TO_CITE = `Your answer cites no evidence. Reply with only the calls whose results show it, like "call:12 call:15", or with "none". If they do not show it, look further, or call ${FINISH} with a corrected answer.`;

/**
 * Gives an answer the evidence that it cites. A background run that looked at something and cites nothing is asked
 * once to cite. A chat is not, because a person is already reading its answer.
 */
export async function finalizeAnswer(tx: Db, run: Run, steps: Step[], given: Answer): Promise<RunDecision> {
  const cited = [...(given.report?.evidence ?? []), ...citationsIn(given.explanation)];
  const actor = cited.length > 0 && (await loadActor(tx, run.userId, run.narrowedTo));
  const evidence = actor ? await findEvidence(tx, actor, run.id, cited) : [];
  const asked = steps.find((step) => answerIn(step));
  const first = answerIn(asked);
  const answer = first ? amended(first, given, asked === steps.at(-2)) : given;
  if (evidence.length > 0) return { state: 'completed', ...answer, evidence };

  const isChat = run.kind === 'chat';
  const uncited = await hasCitableCalls(
    tx,
    isChat ? sql`select ${run.id}::integer as id` : lineageOf(run.id),
  );
  const saidNone = given.report?.evidence?.length === 0;
  const hasRoom = steps.filter(({ kind }) => kind === 'reply').length <= run.limits.iterations;
  return uncited && hasRoom && !(isChat || first || saidNone)
    ? { state: 'running', notice: ASK_TO_CITE, answer }
    : { state: 'completed', ...answer, evidence, uncited };
}

function answerIn(step?: Step): Answer | undefined {
  return step?.kind === 'notice' ? step.answer : undefined;
}

/** The memento and the schedule of the first answer stay, unless they are given again. */
function amended(first: Answer, second: Answer, isDirectReply: boolean): Answer {
  const explanation =
    isDirectReply && !second.report ? withRemark(first.explanation, second.explanation) : second.explanation;
  const report = (first.report ?? second.report) && { ...first.report, ...second.report, explanation };
  return { explanation, report };
}

/** Words beside the citations may be a polite sentence or a retraction, so neither they nor the answer are dropped. */
function withRemark(answer: string, remark: string): string {
  if (/^(\P{L}|none|and|evidence)*$/iu.test(withoutCitations(remark))) return answer;
  return remark.includes(answer) ? remark : `${answer}\n\n${remark}`;
}

/** Asking for citations must not cost a run its answer. If nothing came of the request in the run's own `steps`, the answer stands. */
export function answerAwaitingCitations(steps: Step[]): RunEnding | undefined {
  const answer = answerIn(
    steps.findLast((step) => answerIn(step) || step.calls.some(({ name }) => name !== FINISH)),
  );
  return answer && { state: 'completed', ...answer, evidence: [], uncited: true };
}
