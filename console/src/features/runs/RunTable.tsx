import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Run } from '../../api/types';
import { State } from '../../components/Badge';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { formatBetween, formatCount } from '../../lib/format';
import { RunState } from './RunState';

const COLUMNS: Column<Run>[] = [
  { title: 'State', cell: (run) => <RunState {...run} /> },
  {
    title: 'Run',
    kind: 'main',
    cell: ({ id, kind, subjectId, iteration, dryRun, explanation, waitReason, retrying }) => (
      <>
        <Link className="item-link" to={`/runs/${id}`}>
          Run {id}
        </Link>{' '}
        <span className="muted">
          {kind} {subjectId}, iteration {iteration}
        </span>{' '}
        {dryRun && <State state="simulated">Dry run</State>}
        <small className="clamp">{(explanation ?? waitReason ?? retrying)?.slice(0, 400)}</small>
      </>
    ),
  },
  { title: 'User', minor: true, cell: ({ user }) => user },
  {
    title: 'Tokens',
    kind: 'number',
    minor: true,
    cell: (run) => run.endedAt && formatCount(run.inputTokens + run.outputTokens),
  },
  {
    title: 'Took',
    kind: 'number',
    minor: true,
    cell: ({ createdAt, endedAt }) => endedAt && formatBetween(createdAt, endedAt),
  },
  { title: 'Started', cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export function RunTable({ runs }: { runs: Run[] }): ReactNode {
  return <Table items={runs} columns={COLUMNS} />;
}
