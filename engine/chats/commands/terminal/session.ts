import type { ApiClient } from '../../../../cli/client';
import type { ApiReply } from '../../../../cli/views/common';
import type { chatSummary } from '../../views';
import type { Keyboard } from './keyboard';
import type { ChatScreen } from './screen';

export type ChatJson = ApiReply<typeof chatSummary>;

export interface ChatSession {
  client: ApiClient;
  userName: string;
  screen: ChatScreen;
  chatId: number;
  /** Absent when there is nobody to ask. */
  keyboard?: Keyboard;
}

export function chatPath({ chatId }: ChatSession, rest = ''): string {
  return `/v1/chats/${chatId}${rest}`;
}

export function fetchChat(session: ChatSession): Promise<ChatJson> {
  return session.client.get(chatPath(session));
}

export function patchChat(session: ChatSession, choices: object): Promise<ChatJson> {
  return session.client.patch(chatPath(session), choices);
}

/** An empty context unbinds the chat. */
export function setChatContext(
  { client, chatId }: ChatSession,
  context: { objectId?: number; incidentId?: number },
): Promise<void> {
  return client.put(`/v1/ai/chat/${chatId}/context`, context);
}

/** The best match, which the server puts first. */
export async function fetchObject(client: ApiClient, name: string): Promise<{ id: number; name: string }> {
  const [best] = await client.post<{ id: number; name: string }[]>('/v1/objects/search', { name });
  if (!best) throw new Error(`No object matches "${name}"`);
  return best;
}

/** A chat in which nothing was said is not worth a place in the history. */
export async function dropIfUnused(session: ChatSession): Promise<void> {
  const { lastRunId, title, usage } = await fetchChat(session);
  if (!lastRunId && !title && usage.requests === 0) await session.client.delete(chatPath(session));
}
