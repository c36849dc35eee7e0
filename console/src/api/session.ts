import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import { createContext, use } from 'react';
import { api, isLoggedOut } from './http';
import { queryClient, SESSION_KEY } from './queries';
import type { ReplyOf, Right } from './types';

export type Session = Pick<ReplyOf<'get-status'>, 'userId' | 'userName' | 'rights' | 'hasControl'>;

export const SessionContext = createContext<Session>({
  userId: 0,
  userName: '',
  rights: [],
  hasControl: false,
});

export function useSession(): Session {
  return use(SessionContext);
}

/** Use it only to hide what the API would refuse. The API enforces the rights. */
export function useCan(): (right: Right | undefined) => boolean {
  const { rights } = useSession();
  return (right) => !right || rights.includes(right) || rights.includes('administer');
}

function fetchSession(): Promise<Session | null> {
  return api.call('get-status').catch((error: unknown) => {
    if (isLoggedOut(error)) return null;
    throw error;
  });
}

/** Its data is null when nobody is logged in. */
export function useSessionQuery(): UseQueryResult<Session | null> {
  // A change of rights ends the stream of updates. Reconnecting refreshes every topic, and so the session.
  return useQuery({ queryKey: SESSION_KEY, queryFn: fetchSession, meta: { topics: ['settings'] } });
}

export async function logIn(username: string, password: string): Promise<void> {
  await api.call('login', { username, password, cookie: true });
  // What the last user saw must not show for the next.
  queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== SESSION_KEY[0] });
  await queryClient.invalidateQueries();
}

export async function logOut(): Promise<void> {
  await api.call('logout');
  queryClient.setQueryData(SESSION_KEY, null);
}

/**
 * Exchanges the token in a link such as /#token=… for a session cookie. Returns an error message if that
 * fails.
 */
export async function logInFromLink(): Promise<string | undefined> {
  const token = new URLSearchParams(location.hash.slice(1)).get('token');
  if (!token) return undefined;
  history.replaceState(null, '', location.pathname + location.search);
  try {
    // Somebody else's link must not swap the account of a person who is logged in.
    if (await fetchSession()) return undefined;
    await api.call('set-session-cookie', {}, { headers: { Authorization: `Bearer ${token}` } });
    return undefined;
  } catch (error) {
    return `The link did not log you in. ${(error as Error).message}.`;
  }
}
