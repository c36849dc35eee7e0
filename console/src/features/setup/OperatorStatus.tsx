import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import { Notice } from '../../components/states';
import type { Operator } from '../operators/parts';

/** A worker that has stopped announces nothing, so the status is also polled. */
const POLL_MS = 15_000;

/** It says "is keeping watch" only after an iteration has worked, and while nothing stops the next one. */
export function OperatorStatus({ operator }: { operator: Operator }): ReactNode {
  const { id, name, enabled, inOutage, consecutiveFailures, lastExplanation, lastExecutionTime } = operator;
  const status = useApi(
    'get-watch-status',
    {},
    { live: ['operators', 'runs', 'settings'], pollMs: POLL_MS },
  ).data;
  if (!status) return null;

  const link = <Link to={`/operators/${id}`}>{name}</Link>;
  const isFailing = inOutage || consecutiveFailures > 0;
  if (isFailing || !enabled || status.notWatching.length > 0) {
    return (
      <Notice tone={isFailing ? 'bad' : 'warn'}>
        {link} is not keeping watch. {status.notWatching.join(' ')}
        {isFailing && <p>{lastExplanation}</p>}
      </Notice>
    );
  }
  if (!lastExecutionTime)
    return <Notice tone="info">{link} has not finished its first iteration yet.</Notice>;
  return (
    <Notice tone="good">
      {link} is keeping watch. What it finds shows on <Link to="/">Now</Link>.
    </Notice>
  );
}
