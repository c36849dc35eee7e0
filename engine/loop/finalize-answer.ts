import { loadActor } from '../../core/access/load-actor';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { citationsIn, findEvidence, hasCitableCalls, withoutCitations } from './evidence';
import { lineageOf } from './lineage';
import type { RunDecision, RunEnding } from './next-step';
import { FINISH } from './report';
import type { Run } from './runs';
import type { Answer, Step } from './transcript';

export const ASK_TO_CITE = `Your answer cites no evidence. Reply with only the calls whose results show it, like "call:12 call:15", or with "none". If they do not show it, look further, or call ${FINISH} with a corrected answer.`;

/**
 * Attaches the cited evidence to an answer. A background run that has citable calls but cites none is asked
 * once for citations. A chat is not asked, because a person is already reading the answer.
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

/** Text around the citations may be mere politeness or a retraction, so both it and the answer are kept. */
function withRemark(answer: string, remark: string): string {
  if (/^(\P{L}|none|and|evidence)*$/iu.test(withoutCitations(remark))) return answer;
  return remark.includes(answer) ? remark : `${answer}\n\n${remark}`;
}

/**
 * Returns the earlier, uncited answer if the request for citations led to nothing, so that the run does not
 * lose it. `steps` are the run's own.
 */
export function answerAwaitingCitations(steps: Step[]): RunEnding | undefined {
  const answer = answerIn(
    steps.findLast((step) => answerIn(step) || step.calls.some(({ name }) => name !== FINISH)),
  );
  return answer && { state: 'completed', ...answer, evidence: [], uncited: true };
}
