import type { chatSummary } from '../../core/control/chats/views';
import type { Client } from '../client';
import type { Reply } from '../views/common';
import type { Keyboard } from './keyboard';
import type { Screen } from './screen';

export type Chat = Reply<typeof chatSummary>;

export interface Session {
  client: Client;
  userName: string;
  screen: Screen;
  chatId: number;
  /** Absent when there is nobody to ask. */
  keyboard?: Keyboard;
}

export function chatPath({ chatId }: Session, rest = ''): string {
  return `/v1/chats/${chatId}${rest}`;
}

export function getChat(session: Session): Promise<Chat> {
  return session.client.get(chatPath(session));
}

export function editChat(session: Session, choices: object): Promise<Chat> {
  return session.client.patch(chatPath(session), choices);
}

/** An empty context unbinds the chat. */
export function bind(
  { client, chatId }: Session,
  context: { objectId?: number; incidentId?: number },
): Promise<void> {
  return client.put(`/v1/ai/chat/${chatId}/context`, context);
}

/** The best match, which the server puts first. */
export async function findObject(client: Client, name: string): Promise<{ id: number; name: string }> {
  const [best] = await client.post<{ id: number; name: string }[]>('/v1/objects/search', { name });
  if (!best) throw new Error(`No object matches "${name}"`);
  return best;
}

/** A chat in which nothing was said is not worth a place in the history. */
export async function dropIfUnused(session: Session): Promise<void> {
  const { lastRunId, title, usage } = await getChat(session);
  if (!lastRunId && !title && usage.requests === 0) await session.client.delete(chatPath(session));
}
