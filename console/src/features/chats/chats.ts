import type { UseQueryResult } from '@tanstack/react-query';
import { skipToken } from '@tanstack/react-query';
import { useApi } from '../../api/queries';
import type { InputOf, ItemOf, ReplyOf } from '../../api/types';

export type Chat = ItemOf<'list-chats'>;
export type Choices = Omit<InputOf<'edit-chat'>, 'id' | 'title'>;

export type Profile = ReplyOf<'get-assistant'>;

/** The chat that a view shows. It has no id until its first message is sent. */
export interface Showing {
  chatId: number | undefined;
  onSelect(chatId: number | undefined): void;
}

export function useProfile(): UseQueryResult<Profile> {
  // Poll, because no update is sent when configuration mode expires or is started in another window.
  return useApi('get-assistant', {}, { live: ['settings'], pollMs: 15_000 });
}

export function useChat(chatId: number | undefined): UseQueryResult<Chat> {
  return useApi('get-chat', chatId === undefined ? skipToken : { id: chatId }, { live: ['runs'] });
}

export function pathOf(chatId: number | undefined): string {
  return `/assistant/${chatId ?? 'new'}`;
}

export function chatIdIn(segment: string | undefined): number | undefined {
  return segment === undefined || segment === 'new' ? undefined : Number(segment);
}

export function popOut(chatId: number | undefined): void {
  window.open(`${pathOf(chatId)}/window`, '_blank', 'popup,width=560,height=800');
}
