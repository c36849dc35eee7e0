import type { Query } from '@tanstack/react-query';
import { useEvents } from './events';
import { queryClient } from './queries';

const changed = new Set<unknown>();
let refreshing = false;

/** Refreshes one batch at a time, so that a slow query is not restarted again and again without finishing. */
async function refresh(): Promise<void> {
  if (refreshing) return;
  refreshing = true;
  while (changed.size > 0) {
    const topics = new Set(changed);
    changed.clear();
    const predicate = ({ meta }: Query): boolean =>
      Array.isArray(meta?.topics) && meta.topics.some((topic) => topics.has(topic));
    // An answer that is already on its way may be older than the change, so wait for it and ask again.
    await queryClient.refetchQueries({ predicate, fetchStatus: 'fetching' }, { cancelRefetch: false });
    await queryClient.invalidateQueries({ predicate });
  }
  refreshing = false;
}

/** Keeps every query up to date, and returns whether the connection that does so is broken. */
export function useLiveUpdates(): boolean {
  return useEvents('follow-updates', {}, ({ data }) => {
    for (const topic of data) changed.add(topic);
    void refresh();
  });
}
