import { useQueries } from '@tanstack/react-query';
import { useState } from 'react';
import { ApiError, api } from '../../api/http';
import { queryClient } from '../../api/queries';

import { FOLLOW_STATUS, type ObjectRow } from './objects';

/** The API's `parentId` for whatever is at the top of what the user may see. */
export const TOP = 0;

/** A branch with more children takes several requests to fetch. */
const LARGE_BRANCH = 1000;
const LARGE_BRANCH_REFRESH_MS = 15_000;

export interface TreeRow {
  object: ObjectRow;
  level: number;
  position: number;
  siblings: number;
  open: boolean;
}

export interface TreeRows {
  data: TreeRow[] | undefined;
  error: Error | null;
  refetch(): void;
  toggle(id: number): void;
}

type Branch = Pick<ObjectRow, 'id' | 'childCount'>;

const { compare } = new Intl.Collator(undefined, { numeric: true });

/** Containers first, and sw-2 before sw-10. */
function inOrder(a: ObjectRow, b: ObjectRow): number {
  return Number(b.class === 'container') - Number(a.class === 'container') || compare(a.name, b.name);
}

const keyOf = (parentId: number): unknown[] => ['find-objects', 'children', parentId];

function branchQuery({ id, childCount }: Branch) {
  // A large branch does not follow live updates, because it would never stop loading in an alarm storm.
  const large = childCount > LARGE_BRANCH;
  return {
    queryKey: keyOf(id),
    queryFn: async ({ signal }: { signal: AbortSignal }) =>
      (await api.list('find-objects', { parentId: id }, { signal })).sort(inOrder),
    meta: { topics: large ? [] : FOLLOW_STATUS.live },
    refetchInterval: large && LARGE_BRANCH_REFRESH_MS,
    notifyOnChangeProps: ['data' as const, 'error' as const],
  };
}

/** The rows that show, as far as their branches have been fetched. A lone container at the top starts open. */
function flatten(rootId: number, toggled: Set<number>): TreeRow[] {
  const rows: TreeRow[] = [];
  const seen = new Set<number>();
  const visit = (parentId: number, level: number): void => {
    const children = queryClient.getQueryData<ObjectRow[]>(keyOf(parentId)) ?? [];
    const startsOpen = parentId === TOP && children.length === 1;
    for (const [index, object] of children.entries()) {
      // After a move, two branches that were fetched at different times may both hold an object.
      if (seen.has(object.id)) continue;
      seen.add(object.id);
      const open = object.childCount > 0 && toggled.has(object.id) !== startsOpen;
      rows.push({ object, level, position: index + 1, siblings: children.length, open });
      if (open) visit(object.id, level + 1);
    }
  };
  visit(rootId, 1);
  return rows;
}

/** Outlives the page, so that a tree is as it was left when the user comes back from an object. */
const toggledByRoot = new Map<number, Set<number>>();

/** Fetches a branch only while it is open. */
export function useTreeRows(root: Branch): TreeRows {
  const [toggled, setToggled] = useState(toggledByRoot.get(root.id) ?? new Set<number>());
  const rows = flatten(root.id, toggled);
  const branches = [root, ...rows.filter(({ open }) => open).map(({ object }) => object)];
  const results = useQueries({ queries: branches.map(branchQuery) });
  // If the API refuses a branch, it was deleted or moved. Its row disappears when the parent is next fetched.
  const failed = results.find(
    ({ error }, index) => error && (index === 0 || (error instanceof ApiError && error.isTransient)),
  );
  return {
    data: results[0]?.data && rows,
    error: failed?.error ?? null,
    refetch: () => void failed?.refetch(),
    toggle(id) {
      const next = new Set(toggled);
      if (!next.delete(id)) next.add(id);
      toggledByRoot.set(root.id, next);
      setToggled(next);
    },
  };
}
