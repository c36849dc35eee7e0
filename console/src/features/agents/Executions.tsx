import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { QueryOf } from '../../api/queries';
import { useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { State } from '../../components/Badge';
import { Empty, Paged } from '../../components/states';
import { type Column, Table } from '../../components/Table';
import { Time } from '../../components/Time';
import { formatCount, formatMs, inWords } from '../../lib/format';
import { RunState } from '../runs/RunState';

export type Execution = ItemOf<'list-history'>;

const COLUMNS: Column<Execution>[] = [
  { title: 'Status', cell: (run) => <RunState {...run} /> },
  {
    title: 'Task',
    kind: 'main',
    cell: ({ id, task, explanation, dryRun }) => (
      <>
        <Link className="item-link clamp" to={`/runs/${id}`}>
          {task || `Run ${id}`}
        </Link>
        {dryRun && <State state="simulated">Dry run</State>}
        <small className="clamp">{explanation}</small>
      </>
    ),
  },
  { title: 'Agent', cell: ({ agent, kind }) => agent ?? <span className="muted">None ({kind})</span> },
  { title: 'Trigger', cell: ({ trigger }) => inWords(trigger) },
  { title: 'Calls', kind: 'number', minor: true, cell: ({ toolCalls }) => formatCount(toolCalls) },
  {
    title: 'Tokens',
    kind: 'number',
    minor: true,
    cell: (run) => formatCount(run.inputTokens + run.outputTokens),
  },
  { title: 'Took', kind: 'number', minor: true, cell: (run) => run.endedAt && formatMs(run.durationMs) },
  { title: 'Started', cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export function Executions({ filter, none }: { filter: QueryOf<'list-history'>; none: string }): ReactNode {
  const list = useList('list-history', filter, { live: ['runs'] });
  return (
    <Paged list={list} empty={<Empty icon={History} title={none} />}>
      {(items) => <Table items={items} columns={COLUMNS} />}
    </Paged>
  );
}
