import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { shorten } from '../../core/common/text';
import { findObject } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { defineSetting, readSetting } from '../../core/store/settings';
import type { Ending } from '../../temporal/names';
import type { Context } from '../gate/operation';
import { withinRights } from '../gate/permission-levels';
import type { FocusedTerminal } from '../hooks';
import { dataSection } from '../loop/prompts';
import { createRun, loadRun, type Run } from '../loop/runs';
import { type Chat, describeIncident, lockOwnChat, updateChat } from './chats';
import { findMode } from './modes';

const maxIterations = defineSetting({
  name: 'AI.MaxInteractiveIterations',
  description: 'Model calls in one turn of a chat before its user is asked whether to continue',
  schema: z.int().min(1).max(10_000),
  default: 30,
});

const chatTimeout = defineSetting({
  name: 'AI.ChatTimeout',
  description: 'Seconds that a chat waits for an answer or an approval. No answer counts as a rejection',
  schema: z.int().min(1).max(86_400),
  default: 600,
});

/** A user is waiting, so a chat reports an outage after a short time instead of waiting for hours. */
const OUTAGE_SECONDS = 120;

export const chatMessage = z.string().trim().min(1).max(200_000);

/** What the user has in front of them as they send a message. */
interface Screen {
  terminal?: number;
  objectId?: number;
}

/** Starts the next turn, and returns the id of its run. */
export async function sendMessage(
  context: Context,
  chatId: number,
  message: string,
  { terminal: terminalId, objectId: viewedId }: Screen = {},
): Promise<number> {
  const { db, actor } = context;
  const chat = await lockOwnChat(db, actor, chatId);
  const last = chat.lastRunId ? await loadRun(db, chat.lastRunId) : undefined;
  if (last && !last.endedAt)
    throw new Refusal('conflict', 'The last message is still being answered. Wait, or stop it.');

  const prompt = await context.redact(message);
  const [findTerminal] = context.features.flatMap((feature) => feature.findTerminal ?? []);
  const terminal = terminalId === undefined ? undefined : await findTerminal?.(db, actor, terminalId);
  const runId = await createRun(db, {
    kind: 'chat',
    subjectId: chatId,
    iteration: last?.kind === 'chat' ? last.iteration + 1 : 1,
    userId: actor.id,
    narrowedTo: actor.narrowedTo ?? null,
    tokenId: actor.tokenId,
    model: { slot: 'interactive', provider: chat.provider ?? undefined },
    // The token that sends the message may have fewer rights than the token that created the chat.
    permission: withinRights(actor, chat.permission),
    withheld: (await findMode(db, chat.mode)).withheld,
    continuesRunId: chat.lastRunId,
    prompt,
    context: await describeContext(context, chat, terminal, viewedId),
    about: {
      text: prompt,
      nodeIds: [terminal?.nodeId, viewedId, chat.objectId].flatMap((id) => id ?? []),
      terminalId: terminal?.id,
    },
    limits: {
      iterations: await readSetting(db, maxIterations),
      patienceSeconds: await readSetting(db, chatTimeout),
      outageSeconds: OUTAGE_SECONDS,
    },
  });
  await updateChat(db, chatId, {
    lastRunId: runId,
    title: chat.title ?? shorten(prompt.replace(/\s+/g, ' '), 80),
  });
  await wake(db, 'chat', chatId);
  return runId;
}

async function describeContext(
  context: Context,
  { objectId, incidentId }: Chat,
  terminal?: FocusedTerminal,
  viewedId?: number,
): Promise<string> {
  const { db, actor } = context;
  const parts = [`It is ${new Date().toISOString()}. You are talking with ${actor.name}.`];
  const describeObject = async (heading: string, ref: number): Promise<string> => {
    const { id, class: kind, name, address, platform } = await findObject(db, actor, ref);
    return dataSection(heading, { id, class: kind, name, address, platform });
  };
  if (objectId !== null && objectId !== viewedId)
    parts.push(await describeObject('They chose this as the context of the chat', objectId));
  if (viewedId !== undefined) parts.push(await describeObject('They are now looking at', viewedId));
  if (terminal) {
    const { id, nodeName: node, platform } = terminal;
    parts.push(dataSection('They have this terminal in focus', { terminal: id, node, platform }));
  }
  if (incidentId !== null) {
    parts.push(dataSection('They are working on this incident', await describeIncident(context, incidentId)));
  }
  return parts.join(' ');
}

/** The run of a chat's latest turn, or how it ended. */
export async function findLatestTurn(
  db: Db,
  chatId: number,
): Promise<{ kind: 'run'; runId: number } | Ending> {
  const run = await db.first<Pick<Run, 'id' | 'state' | 'endedAt'>>`
    select runs.id, state, ended_at from chats join runs on runs.id = last_run_id where chats.id = ${chatId}`;
  return run && !run.endedAt
    ? { kind: 'run', runId: run.id }
    : { kind: 'end', outcome: run?.state ?? 'deleted' };
}
