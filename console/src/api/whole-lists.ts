import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { credentialSummary } from '../../../core/access/credentials';
import type { groupRow } from '../../../core/access/groups';
import type { userRow } from '../../../core/access/users';
import { api, type Params } from './http';
import { useCan } from './session';
import type { Page, Reply, UpdateTopic } from './types';

export const LARGEST_PAGE = 1000;

export type User = Reply<typeof userRow>;
export type Group = Reply<typeof groupRow>;
export type Credential = Reply<typeof credentialSummary>;

export async function fetchAll<Item>(path: string, params: Params, signal: AbortSignal): Promise<Item[]> {
  const items: Item[] = [];
  let after: number | null = null;
  do {
    const page: Page<Item> = await api.get(path, { ...params, limit: LARGEST_PAGE, after }, signal);
    items.push(...page.items);
    after = page.next;
  } while (after !== null);
  return items;
}

/** Every page of a list that only admins may read. Nothing is fetched for others. */
export function useAdminList<Item>(path: string, live: UpdateTopic[] = []): UseQueryResult<Item[]> {
  const can = useCan();
  return useQuery({
    queryKey: [path, 'all'],
    queryFn: ({ signal }) => fetchAll<Item>(path, {}, signal),
    enabled: can('administer'),
    meta: { topics: live },
  });
}

export const useUsers = (): UseQueryResult<User[]> => useAdminList('/v1/users');
export const useGroups = (): UseQueryResult<Group[]> => useAdminList('/v1/groups');
export const useCredentials = (): UseQueryResult<Credential[]> =>
  useAdminList('/v1/credentials', ['objects']);

/** Users and groups as the options of a select, with their ids as values. */
export function usePrincipalOptions(): { value: string; label: string }[] {
  const users = useUsers().data ?? [];
  const groups = useGroups().data ?? [];
  return [
    ...groups.map(({ id, name }) => ({ value: String(id), label: `${name} (group)` })),
    ...users.map(({ id, username }) => ({ value: String(id), label: username })),
  ];
}
