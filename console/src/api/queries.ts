import {
  MutationCache,
  QueryCache,
  QueryClient,
  type SkipToken,
  skipToken,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useRef } from 'react';
import {
  type Args,
  type CallOptions,
  type InputOf,
  type ItemOf,
  type ListName,
  type ReadName,
  type ReplyOf,
  ROUTES,
  type RouteName,
} from '../../../client';
import { filled } from '../lib/form-values';
import type { Param } from '../lib/url';
import { ApiError, api, isLoggedOut, pathOf } from './http';
import type { Page, UpdateTopic } from './types';

const PAGE_SIZE = 50;

export const SESSION_KEY = ['session'];

/** Shows the login form in place of the page when an error says that the session has ended. */
export function noticeLogout(error: unknown): void {
  if (isLoggedOut(error)) queryClient.setQueryData(SESSION_KEY, null);
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeLogout }),
  mutationCache: new MutationCache({ onError: noticeLogout }),
  defaultOptions: {
    queries: {
      retry: (failures, error) => failures < 1 && error instanceof ApiError && error.isTransient,
      // The stream of updates reconnects at these moments, which already refreshes every query.
      refetchOnWindowFocus: false,
      refetchOnReconnect: false,
      networkMode: 'always',
    },
    // A decision made offline must fail, not be sent whenever the network returns.
    mutations: { networkMode: 'always' },
  },
});

export interface Options {
  /** The topics whose changes refresh it. By default, the topic that the route starts with, such as `tasks`. */
  live?: UpdateTopic[];
  enabled?: boolean;
  /** Also ask at this interval, even in a hidden tab, which hears of no changes. */
  pollMs?: number;
}

/** An operation's input. A filter may also be text from the address, or empty to leave it out. */
export type QueryOf<Name extends RouteName> = {
  [Key in keyof InputOf<Name>]:
    | InputOf<Name>[Key]
    | Param
    | (undefined extends InputOf<Name>[Key] ? '' | null : never);
};

/** The query may be left out if it has no required field. Give `skipToken` while such a field is not known. */
type QueryArgs<Name extends ReadName> =
  Record<never, never> extends InputOf<Name>
    ? [query?: QueryOf<Name>, options?: Options]
    : [query: QueryOf<Name> | SkipToken, options?: Options];

/** The address of a download that takes the same filters as a list. */
export function filteredPath<Name extends RouteName>(name: Name, query: QueryOf<Name>): string {
  return pathOf(name, ...([filled(query)] as unknown as Args<Name>));
}

function read<Name extends ReadName>(name: Name, query: object, signal: AbortSignal): Promise<ReplyOf<Name>> {
  return api.call(name, ...([filled(query), { signal }] as unknown as Args<Name, CallOptions>));
}

function settings(name: ReadName, { live, enabled, pollMs }: Options = {}) {
  const topics: unknown[] = live ?? [ROUTES[name].path.split('/')[2]];
  return { meta: { topics }, enabled, refetchInterval: pollMs, refetchIntervalInBackground: true };
}

/** The reply of an operation that reads, kept up to date. Its key in the cache is `[name, query]`. */
export function useApi<Name extends ReadName>(
  name: Name,
  ...[given, options]: QueryArgs<Name>
): UseQueryResult<ReplyOf<Name>> {
  const query: object | SkipToken = given ?? {};
  return useQuery({
    queryKey: [name, query],
    queryFn: query === skipToken ? skipToken : ({ signal }) => read(name, query, signal),
    ...settings(name, options),
  });
}

export type List<Item> = UseInfiniteQueryResult<Item[]>;

function itemsOf<Item>({ pages }: { pages: Page<Item>[] }): Item[] {
  return pages.flatMap(({ items }) => items);
}

/** A list that stays up to date, fetched a page at a time. `Paged` shows it. */
export function useList<Name extends ListName>(
  name: Name,
  ...[given, options]: QueryArgs<Name>
): List<ItemOf<Name>> {
  const query: object | SkipToken = given ?? {};
  return useInfiniteQuery({
    queryKey: [name, query, 'pages'],
    queryFn:
      query === skipToken
        ? skipToken
        : ({ pageParam, signal }) =>
            read(name, { limit: PAGE_SIZE, ...query, after: pageParam }, signal) as Promise<
              Page<ItemOf<Name>>
            >,
    initialPageParam: null as number | null,
    getNextPageParam: ({ next }) => next,
    select: itemsOf<ItemOf<Name>>,
    ...settings(name, options),
  });
}

/** A change made through the API. What is on screen is fetched again afterwards, also after a refusal. */
export function useAction<Given = void, Result = unknown>(
  act: (given: Given) => Promise<Result>,
): UseMutationResult<Result, Error, Given> {
  return useMutation({ mutationFn: act, onSettled: () => void queryClient.invalidateQueries() });
}

/**
 * As `useAction`, for a change that must not be made twice. `start` does nothing while it is under way.
 * Disabling a button is not enough, because that waits for the next render.
 */
export function useSingleAction<Given = void>(
  act: (given: Given) => Promise<unknown>,
  onError?: (error: Error) => void,
) {
  const { mutateAsync, error, isPending } = useAction(act);
  const underWay = useRef(false);
  const start = (given: Given): void => {
    if (underWay.current) return;
    underWay.current = true;
    mutateAsync(given)
      .catch((failure: Error) => onError?.(failure))
      .finally(() => {
        underWay.current = false;
      });
  };
  return { start, error, isPending };
}
