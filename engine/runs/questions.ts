import { z } from 'zod';
import { type Actor, hasRight } from '../../core/access/actor';
import { requireRightsOf } from '../../core/access/load-actor';
import { Refusal, requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { defineSetting, readSetting } from '../../core/store/settings';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { publishRun, resumeCall } from '../gate/calls';
import { Asleep, type CallContext, type Context } from '../gate/operation';
import { loadRun } from '../loop/runs';

const questionTimeout = defineSetting({
  name: 'AI.QuestionTimeout',
  description: 'Seconds that a background run waits for the answer to its question',
  schema: z
    .int()
    .min(1)
    .max(30 * 86_400),
  default: 86_400,
});

const DECLINED = '(declined)';

const state = z.enum(['pending', 'answered', 'expired']);

export const questionView = z.object({
  id,
  runId: id,
  callId: id,
  type: z.enum(['confirmation', 'choice', 'text']),
  text: z.string(),
  options: z.array(z.string()).describe('The answers allowed; any text when empty'),
  state,
  answer: z.string().nullable(),
  createdAt: timestamp,
  expiresAt: timestamp,
});
export type Question = z.output<typeof questionView>;

export const questionFilter = pageRequest.extend({ state: state.optional(), runId: id.optional() });

const STATE = sql`case when answer is not null then 'answered'
  when expires_at > clock_timestamp() and calls.status = 'open' then 'pending' else 'expired' end`;

export function selectQuestions(db: Db, condition: Sql): Promise<Question[]> {
  return db.all<Question>`
    select questions.id, questions.run_id, call_id, type, text, options, ${STATE} as state, answer,
      questions.created_at, expires_at
    from questions join calls on calls.id = call_id where ${condition}`;
}

/** Puts a question to the run's user, and sleeps until it is answered or its time is up. */
export async function askQuestion(
  { db, actor, call }: CallContext,
  asked: Pick<Question, 'type' | 'text' | 'options'>,
): Promise<string | Asleep> {
  const { id: callId, runId } = requireFound(call, 'The run that asks');
  const [known] = await selectQuestions(db, sql`call_id = ${callId}`);
  if (known?.state === 'answered') return `The answer: ${known.answer}`;
  if (known?.state === 'expired') return 'Nobody answered in time. Take that as a no.';
  if (known) return new Asleep(known.expiresAt);

  const { kind, limits } = await loadRun(db, runId);
  const timeoutSeconds = limits.patienceSeconds ?? (await readSetting(db, questionTimeout));
  const { expiresAt } = await db.one<{ expiresAt: Date }>`
    insert into questions (call_id, run_id, user_id, type, text, options, expires_at)
    values (${callId}, ${runId}, ${actor.id}, ${asked.type}, ${asked.text}, ${asked.options},
      now() + make_interval(secs => ${timeoutSeconds}))
    returning expires_at`;
  await publishRun(db, runId);
  if (kind === 'chat') return new Asleep(expiresAt);
  await postMessage(db, {
    type: 'alert',
    title: shorten(`A question: ${asked.text}`, 255),
    body: [asked.text, ...asked.options.map((option) => `- ${option}`)].join('\n'),
    to: { principalIds: [actor.id] },
    link: `/runs/${runId}`,
  });
  return new Asleep(expiresAt);
}

function addressedTo(actor: Actor): Sql {
  return hasRight(actor, 'administer') ? sql`true` : sql`user_id = ${actor.id}`;
}

export async function listQuestions(
  db: Db,
  actor: Actor,
  filter: z.output<typeof questionFilter>,
): Promise<Page<Question>> {
  const condition = allOf(
    addressedTo(actor),
    filter.state && sql`${STATE} = ${filter.state}`,
    filter.runId && sql`questions.run_id = ${filter.runId}`,
  );
  return toPage(
    await selectQuestions(db, sql`${condition} ${newestFirst(sql`questions.id`, filter)}`),
    filter,
  );
}

export async function answerQuestion(
  { db, actor, redact }: Context,
  questionId: number,
  answer: string | null,
): Promise<void> {
  const [row] = await selectQuestions(
    db,
    sql`questions.id = ${questionId} and ${addressedTo(actor)} for no key update`,
  );
  const { state: current, options, callId, runId } = requireFound(row, `Question ${questionId}`);
  const run = await loadRun(db, runId);
  await requireRightsOf(db, actor, { ...run, ownerId: run.userId }, `Run ${runId}`);
  if (current !== 'pending') throw new Refusal('conflict', `Question ${questionId} is already ${current}`);

  const chosen =
    answer === null ? DECLINED : options.find((option) => option.toLowerCase() === answer.toLowerCase());
  if (options.length > 0 && !chosen)
    throw new Refusal('invalid', `answer: choose one of ${options.join(', ')}`);
  await db.run`update questions set answer = ${chosen ?? (await redact(answer ?? ''))} where id = ${questionId}`;
  await resumeCall(db, callId, { name: 'answer', aboutId: questionId });
}
