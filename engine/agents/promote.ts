import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { pluralize, shorten } from '../../core/common/text';
import type { Db } from '../../core/store/db';
import { getChat } from '../chats/views';
import type { Context } from '../gate/operation';
import { whyUntrusted } from '../knowledge/trust';
import { lineageOf } from '../loop/lineage';
import { dataSection } from '../loop/prompts';
import { loadRun } from '../loop/runs';
import { createTask, taskInput } from '../tasks/tasks';

const CONTEXT_MESSAGES = 20;
const CONTEXT_MESSAGE_LENGTH = 2000;

export const promotionMode = z
  .enum(['latest', 'context', 'custom'])
  .describe(
    '`latest` uses your latest message, `context` adds the conversation, and `custom` uses your own prompt',
  );
type Mode = z.output<typeof promotionMode>;

export const promotion = taskInput
  .partial({ prompt: true })
  .extend({ mode: promotionMode.default('latest') });

export const proposal = z.object({
  prompt: z.string(),
  suspect: z
    .string()
    .nullable()
    .describe('Why the injection guard distrusts the chat. The task inherits this'),
});

interface ChatMessage {
  from: 'user' | 'assistant';
  text: string;
  total: number;
}

export async function proposeTask(
  db: Db,
  actor: Actor,
  chatId: number,
  mode: Mode,
): Promise<z.output<typeof proposal>> {
  const { lastRunId } = await getChat(db, actor, chatId);
  const last = lastRunId === null ? undefined : await loadRun(db, lastRunId);
  const suspect = last
    ? (last.suspect ?? whyUntrusted(actor, [{ name: `Chat ${chatId}`, narrowedTo: last.narrowedTo }]))
    : null;
  if (mode === 'custom') return { prompt: '', suspect };

  const [latest] = await db.column<string>`
    select body->>'text' from runs join steps on run_id = id
    where id = ${lastRunId} and kind = 'chat' and subject_id = ${chatId} and position = 0`;
  if (!lastRunId || latest === undefined) throw new Refusal('conflict', `Chat ${chatId} has no message yet`);
  const prompt = mode === 'latest' ? latest : `${latest}\n\n${await conversation(db, lastRunId)}`;
  return { prompt, suspect };
}

/** The assistant's replies may quote devices, so the whole conversation is marked as data. */
async function conversation(db: Db, runId: number): Promise<string> {
  const messages = await db.all<ChatMessage>`
    select case body->>'kind' when 'prompt' then 'user' else 'assistant' end as "from", body->>'text' as text,
      count(*) over () as total
    from steps where run_id in (${lineageOf(runId)}) and body->>'kind' in ('prompt', 'reply') and body->>'text' <> ''
    order by run_id desc, position desc limit ${CONTEXT_MESSAGES}`;
  const earlier = (messages[0]?.total ?? 0) - messages.length;
  const lines = messages
    .reverse()
    .map(({ from, text }) => `${from}: ${shorten(text, CONTEXT_MESSAGE_LENGTH)}`);
  const without = earlier > 0 ? `, without ${pluralize(earlier, 'earlier message')}` : '';
  return dataSection(`The chat that this task comes from${without}`, lines.join('\n\n'));
}

/** A prompt in the request replaces the proposed prompt in every mode. */
export async function promoteChat(
  context: Context,
  chatId: number,
  { mode, prompt, ...task }: z.output<typeof promotion>,
): Promise<{ id: number }> {
  if (mode === 'custom' && !prompt) throw new Refusal('invalid', 'prompt: the custom mode needs a prompt');
  const proposed = await proposeTask(context.db, context.actor, chatId, prompt ? 'custom' : mode);
  return createTask(context, {
    ...task,
    prompt: prompt ?? proposed.prompt,
    suspect: proposed.suspect,
    private: true,
  });
}
