import type { UseQueryResult } from '@tanstack/react-query';
import type { chatChoices } from '../../../../engine/chats/chats';
import type { Mode } from '../../../../engine/chats/modes';
import type { chatSummary } from '../../../../engine/chats/views';
import { useApi } from '../../api/queries';
import type { Input, Reply } from '../../api/types';

export type Chat = Reply<typeof chatSummary>;
export type Choices = Omit<Input<typeof chatChoices>, 'title'>;

export interface Profile {
  name: string;
  modes: Mode[];
  providers: string[];
  configurationMode: { until: string | null };
}

/** The chat that a view shows. It has no id until its first message is sent. */
export interface Showing {
  chatId: number | undefined;
  onSelect(chatId: number | undefined): void;
}

export function useProfile(): UseQueryResult<Profile> {
  // Poll, because no update is sent when configuration mode expires or is started in another window.
  return useApi<Profile>('/v1/assistant', {}, { live: ['settings'], pollMs: 15_000 });
}

export function useChat(chatId: number | undefined): UseQueryResult<Chat> {
  return useApi<Chat>(`/v1/chats/${chatId}`, {}, { enabled: chatId !== undefined, live: ['runs'] });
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
