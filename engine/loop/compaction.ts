import { shorten } from '../../core/common/text';
import type { Message, ModelRequest } from '../providers/types';
import { latestCompaction, messagesOf } from './messages';
import type { Compaction, Step, StepCall } from './transcript';

/** Prose has about four bytes per token. Logs and addresses have fewer. */
const BYTES_PER_TOKEN = 3;
const BYTES_PER_MESSAGE = 24;

/** Compact to well below the limit, because each compaction invalidates the provider's prompt cache. */
const FILL = 0.6;
const REMINDERS_SHARE = 0.35;
const RESULT_LENGTHS = [Number.MAX_SAFE_INTEGER, 2000, 400];

const DROPPED =
  '[Nocturne] Earlier steps were dropped to fit your context. read-output still has their results.';
const NO_ROOM =
  '[Nocturne] Not all that came with the task still fits. The knowledge skill has documents and memories.';

function bytesOf(messages: Message[]): number {
  return messages.reduce((total, message) => {
    const calls = message.role === 'assistant' ? JSON.stringify(message.calls) : '';
    return total + Buffer.byteLength(message.text) + Buffer.byteLength(calls) + BYTES_PER_MESSAGE;
  }, 0);
}

export function tokensIn(bytes: number): number {
  return Math.ceil(bytes / BYTES_PER_TOKEN);
}

export function estimateTokens({ system, tools, messages }: ModelRequest): number {
  const fixed = Buffer.byteLength(system) + Buffer.byteLength(JSON.stringify(tools));
  return tokensIn(fixed + bytesOf(messages));
}

/**
 * Shrinks a transcript to fit `limit` tokens. It uses no model, because that request could overflow too. It
 * keeps the task, the reminders and the newest steps that fit. Older steps become a list of calls.
 */
export function compact(
  steps: Step[],
  request: ModelRequest,
  limit: number,
  maxMessages: number,
  reminders: string[],
): Compaction {
  const free = Math.max(limit - estimateTokens({ ...request, messages: [] }), 0) * BYTES_PER_TOKEN;
  const taskAt = steps.findLastIndex(({ kind }) => kind === 'prompt');
  const task = steps[taskAt];
  const taskText = shorten(task?.kind === 'prompt' ? task.text : '', Math.max(Math.floor(free / 2), 1000));
  const listLength = Math.floor(free * 0.1);
  const taskBytes = Buffer.byteLength(taskText);
  const fitting = textsThatFit(reminders, Math.min(free * REMINDERS_SHARE, free * FILL - taskBytes));
  const room =
    Math.max(free * FILL - taskBytes - Buffer.byteLength(fitting.join('')), free * 0.2) - listLength;

  const { keepFrom, maxLength } = newestThatFit(steps, room, maxMessages * FILL);
  const kept = steps.slice(keepFrom).filter((step) => step.kind === 'prompt');
  const lost = reminders.filter(
    (text) => !kept.some((step) => 'context' in step && step.context?.includes(text)),
  );
  const summary = [
    keepFrom > taskAt ? taskText : '',
    keepFrom > 0 ? DROPPED : '',
    listCalls(steps.slice(0, keepFrom), listLength),
    lost.some((text) => !fitting.includes(text)) ? NO_ROOM : '',
  ];
  const context = lost.filter((text) => fitting.includes(text)).join('\n\n') || undefined;
  return {
    kind: 'compaction',
    summary: summary.filter(Boolean).join('\n\n'),
    context,
    keepFrom,
    maxLength,
    limit,
  };
}

/** Texts are never truncated, because that would remove the closing </data> tag. */
function textsThatFit(texts: string[], room: number): string[] {
  const taken: string[] = [];
  for (const text of texts) {
    if (Buffer.byteLength(taken.join('') + text) <= room) taken.push(text);
  }
  return taken;
}

/** Results are cut short only when not even the newest turn fits whole. */
function newestThatFit(
  steps: Step[],
  room: number,
  maxMessages: number,
): { keepFrom: number; maxLength: number } {
  const newestTurn = steps.findLastIndex(({ kind }) => kind === 'reply' || kind === 'prompt');
  const alreadyDropped = latestCompaction(steps)?.keepFrom ?? 0;
  for (const maxLength of RESULT_LENGTHS) {
    let keepFrom = steps.length;
    let used = 0;
    let count = 0;
    for (const step of steps.slice(alreadyDropped).reverse()) {
      const messages = messagesOf(step, maxLength, false);
      used += bytesOf(messages);
      count += messages.length;
      if (used > room || (count > maxMessages && keepFrom <= newestTurn)) break;
      keepFrom--;
    }
    if (keepFrom <= newestTurn) return { keepFrom, maxLength };
  }
  return { keepFrom: steps.length, maxLength: 0 };
}

/** Writes are listed before reads, because a forgotten read can simply be repeated. */
function listCalls(dropped: Step[], maxLength: number): string {
  const line = ({ id, name, arguments: input, status }: StepCall): string =>
    `call ${id}: ${shorten(`${name} ${JSON.stringify(input)}`, 160)} → ${status}`;
  const newestFirst = dropped.flatMap(({ calls }) => calls).reverse();
  const changes = newestFirst.filter(({ effect }) => effect === 'write');
  const others = newestFirst.filter(({ effect }) => effect !== 'write');
  return shorten([...changes, ...others].map(line).join('\n'), Math.max(maxLength, 200));
}
