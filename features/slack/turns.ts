import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import type { Services } from '../../engine/gate/operation';
import { labelledExplanation } from '../../engine/loop/evidence';
import { type RunSummary, selectRuns } from '../../engine/loop/run-views';
import { type Question, selectQuestions } from '../../engine/runs/questions';
import { answerMessages } from './answer';
import { isNew } from './app';
import { queueCard } from './cards';
import { linkOf } from './links';
import { postDestination, queueReply } from './posts';

/** For each turn that began in Slack, queues its approval, question or answer. */
export async function followTurns({ db, redact }: Services): Promise<void> {
  const turns = await selectRuns(db, sql`runs.id in (select run_id from slack_turns) order by runs.id`);
  for (const turn of turns) {
    const hasNews = turn.endedAt || turn.approvalIds.length + turn.questionIds.length > 0;
    if (hasNews) await db.transaction((tx) => queueTurnUpdate(tx, redact, turn));
  }
}

async function queueTurnUpdate(tx: Db, redact: Services['redact'], turn: RunSummary): Promise<void> {
  const thread = await tx.first<{ id: number; member: string }>`
    select slack_threads.id, member
    from slack_turns join slack_threads on slack_threads.id = thread_id join slack_links on slack_links.id = link_id
    where run_id = ${turn.id} for update of slack_turns`;
  if (turn.endedAt) await tx.run`delete from slack_turns where run_id = ${turn.id}`;
  const link = thread && (await linkOf(tx, thread.member));
  if (!link) return;

  const say = async (markdown: string): Promise<void> => {
    const place = await postDestination(tx, `/assistant/${turn.subjectId}`);
    for (const content of answerMessages(await redact(markdown), place))
      await queueReply(tx, link, thread.id, content);
  };
  if (turn.endedAt) return say(endingOf(turn));
  for (const approvalId of turn.approvalIds) await queueCard(tx, link, approvalId, thread.id);
  // Ask one question at a time, because a reply answers the oldest one.
  const [question] = await selectQuestions(tx, sql`questions.id = ${turn.questionIds[0]}`);
  if (question && (await isNew(tx, `question ${question.id}`))) await say(wordingOf(question));
}

function endingOf(turn: RunSummary): string {
  if (turn.state === 'failed') return `**I could not finish.** ${turn.explanation}`;
  return labelledExplanation(turn).trim() || 'The model ended without an answer.';
}

function wordingOf({ text, options }: Question): string {
  const how = options.length > 0 ? 'Reply in this thread with one of:' : 'Reply in this thread.';
  return [text, '', how, ...options.map((option) => `- ${option}`)].join('\n');
}
