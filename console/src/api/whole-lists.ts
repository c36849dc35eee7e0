import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { Args, CallOptions, InputOf, ItemOf, ListName } from '../../../client';
import { api } from './http';
import { useCan } from './session';
import type { UpdateTopic } from './types';

export type User = ItemOf<'list-users'>;
export type Group = ItemOf<'list-groups'>;
export type Credential = ItemOf<'list-credentials'>;

/** The lists that can be read without any input. */
type WholeListName = {
  [Name in ListName]: Record<never, never> extends InputOf<Name> ? Name : never;
}[ListName];

/** Every page of a list that only admins may read. Nothing is fetched for others. */
export function useAdminList<Name extends WholeListName>(
  name: Name,
  live: UpdateTopic[] = [],
): UseQueryResult<ItemOf<Name>[]> {
  const can = useCan();
  return useQuery({
    queryKey: [name, 'all'],
    queryFn: ({ signal }) => api.list(name, ...([{}, { signal }] as unknown as Args<Name, CallOptions>)),
    enabled: can('administer'),
    meta: { topics: live },
  });
}

export const useUsers = (): UseQueryResult<User[]> => useAdminList('list-users');
export const useGroups = (): UseQueryResult<Group[]> => useAdminList('list-groups');
export const useCredentials = (): UseQueryResult<Credential[]> =>
  useAdminList('list-credentials', ['objects']);

/** Users and groups as the options of a select, with their ids as values. */
export function usePrincipalOptions(): { value: string; label: string }[] {
  const users = useUsers().data ?? [];
  const groups = useGroups().data ?? [];
  return [
    ...groups.map(({ id, name }) => ({ value: String(id), label: `${name} (group)` })),
    ...users.map(({ id, username }) => ({ value: String(id), label: username })),
  ];
}
