import type { ItemOf } from '../../api/types';
import './operators.css';
import { Radar } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { State } from '../../components/Badge';
import { Empty } from '../../components/states';
import { Time } from '../../components/Time';
import { formatCount } from '../../lib/format';

export type Operator = ItemOf<'list-operators'>;

export const OPERATORS = { to: '/operators', label: 'Operators' };

export function OperatorState({ operator }: { operator: Operator }): ReactNode {
  const { state, enabled, inOutage, consecutiveFailures } = operator;
  if (state === 'disabled') return <State state="disabled">{enabled ? 'Stopped' : undefined}</State>;
  if (inOutage) return <State state="failed">Provider out</State>;
  if (state === 'running') return <State state="running" />;
  // Elsewhere "waiting" means waiting for a person.
  return consecutiveFailures > 0 ? <State state="failed">Failing</State> : <State state="sleeping" />;
}

export function NextLook({ operator }: { operator: Operator }): ReactNode {
  const { currentRunId, nextExecutionTime } = operator;
  if (currentRunId) return <Link to={`/runs/${currentRunId}`}>Follow run {currentRunId}</Link>;
  return (
    nextExecutionTime && (
      <span>
        due <Time at={nextExecutionTime} />
      </span>
    )
  );
}

export function Budget({ operator }: { operator: Operator }): ReactNode {
  const { tokensUsedToday: used, dailyTokenBudget: budget } = operator;
  if (budget === 0)
    return (
      <>
        {formatCount(used)} <small>(no limit)</small>
      </>
    );
  const share = used / budget;
  const tone = share >= 1 ? 'bad' : 'warn';
  return (
    <span className="budget" data-tone={share < 0.8 ? 'info' : tone}>
      <progress value={used} max={budget} aria-label="Share of the daily token budget" />
      {formatCount(used)} of {formatCount(budget)} {share >= 1 && '(spent)'}
    </span>
  );
}

export function NoOperators(): ReactNode {
  return (
    <Empty icon={Radar} title="No operator is keeping watch">
      An operator looks at your estate at its own pace and records what it finds.{' '}
      <Link to="/operators/new">Create one</Link>.
    </Empty>
  );
}
