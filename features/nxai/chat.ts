import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { escapeForTerminal } from '../../core/common/escape';
import { byId, id, timestamp } from '../../core/common/schemas';
import { chatMessage } from '../../engine/chats/turns';
import type { ChatSummary, ChatTurn } from '../../engine/chats/views';
import type { Context, Operation } from '../../engine/gate/operation';
import { labelledExplanation } from '../../engine/loop/evidence';
import { findIncident } from '../incidents';
import { answer, giveAnswer, nextQuestion, pendingQuestion } from './questions';
import { alias, call, translation } from './translate';

const right = 'use-assistant';

const subject = z.object({ objectId: id.optional(), incidentId: id.optional() });
type Subject = z.output<typeof subject>;

const status = z.object({
  status: z.enum(['idle', 'processing', 'completed']),
  pendingQuestion: pendingQuestion.nullable().optional(),
  currentFunction: z.string().nullable().optional(),
  response: z.string().optional(),
});

/** What a chat is about, as `create-chat` and `edit-chat` take it. */
async function choicesFor(
  { db, actor }: Context,
  { objectId, incidentId }: Subject,
): Promise<Pick<ChatSummary, 'objectId' | 'incidentId'>> {
  if (incidentId) {
    // Do not answer 404, which tells the clients that the chat no longer exists.
    await findIncident(db, actor, incidentId).catch((error: unknown) => {
      const isUnknown = error instanceof Refusal && error.kind === 'not-found';
      throw isUnknown ? new Refusal('invalid', `incidentId: unknown incident ${incidentId}`) : error;
    });
  }
  return { objectId: objectId ?? null, incidentId: incidentId ?? null };
}

async function bind(context: Context, chatId: number, wanted: Subject): Promise<void> {
  const chat = await call<ChatSummary>(context, 'get-chat', { id: chatId });
  const choices = await choicesFor(context, wanted);
  const differs = Object.entries(choices).some(
    ([field, value]) => chat[field as keyof ChatSummary] !== value,
  );
  if (differs) await call(context, 'edit-chat', { id: chatId, ...choices });
}

async function lastTurn(context: Context, chatId: number): Promise<ChatTurn | undefined> {
  const { lastRunId } = await call<ChatSummary>(context, 'get-chat', { id: chatId });
  return lastRunId ? call(context, 'get-run', { id: lastRunId }) : undefined;
}

/** A failure is returned as a normal reply, because the Python client hides the message of an `error`. */
function responseOf(turn: ChatTurn): string {
  const { state, explanation, steps } = turn;
  const warnings = steps
    .flatMap(({ calls }) => calls)
    .filter((made) => made.status === 'unknown')
    .map((made) => `**Call ${made.id} was sent, and its outcome is unknown. Look at the node.**`);
  const text = state === 'failed' ? `**Failed:** ${explanation}` : labelledExplanation(turn);
  return escapeForTerminal([...warnings, text].join('\n\n').replaceAll('\r\n', '\n'));
}

export const chatOperations: Operation[] = [
  translation({
    name: 'create-chat',
    description: 'Start a chat',
    route: { method: 'POST', path: '/v1/ai/chat', status: 201 },
    right,
    input: subject.extend({ capabilities: z.array(z.string()).optional().describe('Ignored') }),
    output: z.object({ chatId: id, created: timestamp }),
    async handler(context, input) {
      const chat = await call<ChatSummary>(context, 'create-chat', await choicesFor(context, input));
      return { chatId: chat.id, created: chat.createdAt };
    },
  }),
  translation({
    name: 'set-context',
    description: 'Say what a chat is about without sending a message. NetXMS has no such route',
    route: { method: 'PUT', path: '/v1/ai/chat/:id/context' },
    right,
    input: subject.extend(byId.shape),
    output: z.void(),
    handler: (context, input) => bind(context, input.id, input),
  }),
  translation({
    name: 'send-message',
    description: 'Start a turn. With no context, the chat is about nothing in particular',
    route: { method: 'POST', path: '/v1/ai/chat/:id/message', status: 202 },
    right,
    input: byId.extend({ message: chatMessage, context: subject.loose().nullish() }),
    output: z.object({ status: z.literal('processing') }),
    async handler(context, input) {
      await bind(context, input.id, input.context ?? {});
      await call(context, 'send-message', input).catch((error: unknown) => {
        if (!(error instanceof Refusal && error.kind === 'conflict')) throw error;
        const advice = `Join it with "nocturne chat --resume ${input.id}", or stop and forget it with /clear.`;
        throw new Refusal('conflict', `The last message is still being answered. ${advice}`);
      });
      return { status: 'processing' as const };
    },
  }),
  translation({
    name: 'get-chat-status',
    description: 'The status of the last turn',
    route: { method: 'GET', path: '/v1/ai/chat/:id/status' },
    right,
    input: byId,
    output: status,
    async handler(context, input): Promise<z.output<typeof status>> {
      const turn = await lastTurn(context, input.id);
      if (!turn) return { status: 'idle' };
      if (turn.endedAt) return { status: 'completed', response: responseOf(turn) };
      const running = turn.steps.at(-1)?.calls.find((made) => made.status === 'open');
      return {
        status: 'processing',
        pendingQuestion: await nextQuestion(context, turn),
        currentFunction: running ? escapeForTerminal(running.name) : null,
      };
    },
  }),
  translation({
    name: 'get-question',
    description: 'The approval or question that the turn waits for',
    route: { method: 'GET', path: '/v1/ai/chat/:id/question' },
    right,
    input: byId,
    output: z.object({ question: pendingQuestion.nullable() }),
    async handler(context, input) {
      const turn = await lastTurn(context, input.id);
      return { question: turn ? await nextQuestion(context, turn) : null };
    },
  }),
  translation({
    name: 'answer-question',
    description: 'Decide the approval, or answer the question',
    route: { method: 'POST', path: '/v1/ai/chat/:id/answer' },
    right,
    input: answer.extend(byId.shape),
    output: z.object({ success: z.literal(true) }),
    async handler(context, input) {
      const turn = await lastTurn(context, input.id);
      if (turn) await giveAnswer(context, turn, input);
      return { success: true as const };
    },
  }),
  alias('clear-chat', { method: 'POST', path: '/v1/ai/chat/:id/clear' }),
  alias('delete-chat', { method: 'DELETE', path: '/v1/ai/chat/:id' }),
];
