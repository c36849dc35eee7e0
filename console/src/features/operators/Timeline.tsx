import { History } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useList } from '../../api/queries';
import type { ItemOf } from '../../api/types';
import { Filter } from '../../components/filters';
import { Card } from '../../components/Page';
import { Empty, Paged } from '../../components/states';
import { Row } from '../../components/Table';
import { Time } from '../../components/Time';
import { counted, formatBetween } from '../../lib/format';
import { useParam } from '../../lib/url';
import { RunState } from '../runs/RunState';

type Execution = ItemOf<'list-executions'>;

const STATUSES: Execution['status'][] = ['completed', 'failed', 'skipped'];

const REASONS: Record<Execution['reason'], string> = {
  schedule: 'On its own schedule',
  alarm: 'Woken by an alarm',
  decision: 'Woken by a decision',
  user: 'Started by a person',
  replay: 'Resumed by a person',
  quiet: 'Nothing had changed',
  budget: 'Its budget was spent',
  stopped: 'It was stopped',
};

function Iteration({ execution }: { execution: Execution }): ReactNode {
  const { status, reason, runId, iteration, explanation, tokens, startedAt, endedAt } = execution;
  const end = (
    <>
      {runId && (
        <span>
          {formatBetween(startedAt, endedAt)} · {counted(tokens, 'token')} ·
        </span>
      )}{' '}
      <Time at={startedAt} />
    </>
  );
  return (
    <Row
      lead={<RunState state={status} assessment={execution.assessment} remark={execution.remark} />}
      detail={<span className="clamp">{explanation}</span>}
      end={end}
    >
      {runId && (
        <Link className="item-link" to={`/runs/${runId}`}>
          Iteration {iteration}
        </Link>
      )}{' '}
      <span className="muted">{REASONS[reason]}</span>
    </Row>
  );
}

export function Timeline({ operatorId }: { operatorId: number }): ReactNode {
  const [status, setStatus] = useParam('status');
  const executions = useList('list-executions', { id: operatorId, status, limit: 20 });
  return (
    <Card
      title="Iterations"
      flush
      actions={<Filter label="Status" value={status} onChange={setStatus} options={STATUSES} />}
    >
      <Paged list={executions} empty={<Empty icon={History} title={`No ${status} iterations yet`} />}>
        {(items) => (
          <ul className="rows">
            {items.map((execution) => (
              <Iteration key={execution.id} execution={execution} />
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
