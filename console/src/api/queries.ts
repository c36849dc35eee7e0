import {
  MutationCache,
  QueryCache,
  QueryClient,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { ApiError, api, isLoggedOut, type Params } from './http';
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
      retry: (failures, error) => failures < 1 && error instanceof ApiError && error.passing,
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
  /** The topics whose changes refresh it. By default, the path's part after /v1/. */
  live?: UpdateTopic[];
  enabled?: boolean;
  /** Also ask at this interval, even in a hidden tab, which hears of no changes. */
  pollMs?: number;
}

function settings(path: string, { live, enabled, pollMs }: Options) {
  const topics: unknown[] = live ?? [path.split('/')[2]];
  return { meta: { topics }, enabled, refetchInterval: pollMs, refetchIntervalInBackground: true };
}

/** A GET that stays up to date. */
export function useApi<Reply>(
  path: string,
  params: Params = {},
  options: Options = {},
): UseQueryResult<Reply> {
  return useQuery({
    queryKey: [path, params],
    queryFn: ({ signal }) => api.get<Reply>(path, params, signal),
    ...settings(path, options),
  });
}

export type List<Item> = UseInfiniteQueryResult<Item[]>;

function itemsOf<Item>({ pages }: { pages: Page<Item>[] }): Item[] {
  return pages.flatMap(({ items }) => items);
}

/** A list that stays up to date, fetched a page at a time. `Paged` shows it. */
export function useList<Item>(path: string, params: Params = {}, options: Options = {}): List<Item> {
  return useInfiniteQuery({
    queryKey: [path, params, 'pages'],
    queryFn: ({ pageParam, signal }) =>
      api.get<Page<Item>>(path, { limit: PAGE_SIZE, ...params, after: pageParam }, signal),
    initialPageParam: null as number | null,
    getNextPageParam: ({ next }) => next,
    select: itemsOf<Item>,
    ...settings(path, options),
  });
}

/** A change made through the API. What is on screen is fetched again afterwards, also after a refusal. */
export function useAction<Given = void, Result = unknown>(
  act: (given: Given) => Promise<Result>,
): UseMutationResult<Result, Error, Given> {
  return useMutation({ mutationFn: act, onSettled: () => void queryClient.invalidateQueries() });
}
