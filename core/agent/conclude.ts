import { loadActor } from '../access/load-actor';
import type { Db } from '../store/db';
import { sql } from '../store/sql';
import { citationsIn, findEvidence, hasLooked, withoutCitations } from './evidence';
import type { Ending, Verdict } from './judge';
import { FINISH } from './report';
import type { Run } from './runs';
import { type Answer, lineageOf, type Step } from './transcript';

export const ASK_TO_CITE = `Your answer cites no evidence. Reply with only the calls whose results show it, like "call:12 call:15", or with "none". If they do not show it, look further, or call ${FINISH} with a corrected answer.`;

/**
 * Gives an answer the evidence that it cites. A background run that looked at something and cites nothing is asked
 * once to cite. A chat is not, because a person is already reading its answer.
 */
export async function conclude(tx: Db, run: Run, steps: Step[], given: Answer): Promise<Verdict> {
  const cited = [...(given.report?.evidence ?? []), ...citationsIn(given.explanation)];
  const actor = cited.length > 0 && (await loadActor(tx, run.userId, run.narrowedTo));
  const evidence = actor ? await findEvidence(tx, actor, run.id, cited) : [];
  const first = steps.flatMap((step) => ('answer' in step && step.answer) || []).at(0);
  const answer = first ? amended(first, given) : given;
  if (evidence.length > 0) return { state: 'completed', ...answer, evidence };

  const isChat = run.kind === 'chat';
  const uncited = await hasLooked(tx, isChat ? sql`select ${run.id}::integer as id` : lineageOf(run.id));
  const saidNone = given.report?.evidence?.length === 0;
  const hasRoom = steps.filter(({ kind }) => kind === 'reply').length <= run.limits.iterations;
  return uncited && hasRoom && !(isChat || first || saidNone)
    ? { state: 'running', notice: ASK_TO_CITE, answer }
    : { state: 'completed', ...answer, evidence, uncited };
}

/** A reply that only cites leaves the first answer standing. The memento and schedule stay unless they are given again. */
function amended(first: Answer, second: Answer): Answer {
  const onlyCites = /^(\P{L}|none|and|evidence)*$/iu.test(withoutCitations(second.explanation));
  const explanation = onlyCites ? first.explanation : second.explanation;
  const report = (first.report ?? second.report) && { ...first.report, ...second.report, explanation };
  return { explanation, report };
}

/** Asking for citations must not cost a run its answer. If nothing came of the request in the run's own `steps`, the answer stands. */
export function answerAwaitingCitations(steps: Step[]): Ending | undefined {
  const step = steps.findLast((one) => 'answer' in one || one.calls.some(({ name }) => name !== FINISH));
  return step && 'answer' in step && step.answer
    ? { state: 'completed', ...step.answer, evidence: [], uncited: true }
    : undefined;
}
