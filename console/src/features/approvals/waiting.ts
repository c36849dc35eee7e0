import { useApi } from '../../api/queries';
import { useCan } from '../../api/session';
import type { Approval, ItemOf, Question } from '../../api/types';

export type LedgerEntry = ItemOf<'list-ledger'>;
export type Hold = ItemOf<'list-holds'>;

export interface Waiting {
  approvals: Approval[];
  questions: Question[];
  /** Changes whose outcome nobody knows yet. */
  unknown: LedgerEntry[];
  /** Work that a restore or a revoked token has stopped. */
  holds: Hold[];
}

const limit = 1000;

/** The approvals, questions, unknown outcomes and held work that wait for a person. */
export function useWaiting(pollMs?: number): {
  data: Waiting | undefined;
  error: Error | null;
  refetch(): unknown;
} {
  const can = useCan();
  const approvals = useApi('list-approvals', { state: 'pending', limit }, { pollMs });
  const questions = useApi(
    'list-questions',
    { state: 'pending', limit },
    { enabled: can('use-assistant'), live: ['questions', 'runs'], pollMs },
  );
  const unknown = useApi('list-ledger', { state: 'unknown', limit }, { enabled: can('approve'), pollMs });
  const holds = useApi('list-holds', { limit }, { enabled: can('use-assistant'), pollMs });
  const queries = [approvals, questions, unknown, holds].filter(({ isEnabled }) => isEnabled);
  const all = {
    approvals: approvals.data?.items ?? [],
    questions: questions.data?.items ?? [],
    unknown: unknown.data?.items ?? [],
    holds: holds.data?.items ?? [],
  };
  return {
    data: queries.every(({ data }) => data) ? all : undefined,
    error: queries.find(({ error }) => error)?.error ?? null,
    refetch: () => queries.map(({ refetch }) => refetch()),
  };
}

export function countOf({ approvals, questions, unknown, holds }: Waiting): number {
  return approvals.length + questions.length + unknown.length + holds.length;
}
