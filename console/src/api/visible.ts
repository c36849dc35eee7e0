import { skipToken, useQuery } from '@tanstack/react-query';
import DataLoader from 'dataloader';
import { api } from './http';
import { useCan } from './session';

/** All the links on a page are checked in one request. */
function visibilityIn(list: 'list-runs' | 'list-approvals'): DataLoader<number, boolean> {
  return new DataLoader(
    async (ids) => {
      const { items } = await api.call(list, { ids: [...new Set(ids)], limit: ids.length });
      return ids.map((id) => items.some((item) => item.id === id));
    },
    { cache: false, maxBatchSize: 100 },
  );
}

const LOADERS = { runs: visibilityIn('list-runs'), approvals: visibilityIn('list-approvals') };

/**
 * False for the address of a run or an approval that the user may not see, and until that is known. Such an
 * item can be private, although the records that name it are not.
 */
export function useIsVisible(address: string): boolean {
  const [, kind, id] = /^\/(runs|approvals)\/(\d+)/.exec(address) ?? [];
  const loader = useCan()('administer') ? undefined : LOADERS[kind as keyof typeof LOADERS];
  const { data = false } = useQuery({
    queryKey: ['visible', kind, id],
    queryFn: loader ? () => loader.load(Number(id)) : skipToken,
  });
  return !loader || data;
}
