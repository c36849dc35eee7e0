import type { ApiClient } from '../../../../cli/client';
import type { InputOf, ReplyOf } from '../../../../client';
import type { Keyboard } from './keyboard';
import type { ChatScreen } from './screen';

export type ChatJson = ReplyOf<'get-chat'>;

export type ChatChoices = Omit<InputOf<'edit-chat'>, 'id'>;

export interface ChatSession {
  client: ApiClient;
  userName: string;
  screen: ChatScreen;
  chatId: number;
  /** Absent when there is nobody to ask. */
  keyboard?: Keyboard;
}

export function fetchChat(session: ChatSession): Promise<ChatJson> {
  return session.client.call('get-chat', { id: session.chatId });
}

export function patchChat(session: ChatSession, choices: ChatChoices): Promise<ChatJson> {
  return session.client.call('edit-chat', { id: session.chatId, ...choices });
}

/** An empty context unbinds the chat. */
export function setChatContext(
  { client, chatId }: ChatSession,
  context: { objectId?: number; incidentId?: number },
): Promise<void> {
  return client.call('nxai-set-context', { id: chatId, ...context });
}

/** The best match, which the server puts first. */
export async function fetchObject(client: ApiClient, name: string): Promise<{ id: number; name: string }> {
  const [best] = await client.call('search-objects', { name });
  if (!best) throw new Error(`No object matches "${name}"`);
  return best;
}

/** A chat in which nothing was said is deleted, to keep the history short. */
export async function dropIfUnused(session: ChatSession): Promise<void> {
  const { lastRunId, title, usage } = await fetchChat(session);
  if (!lastRunId && !title && usage.requests === 0)
    await session.client.call('delete-chat', { id: session.chatId });
}
