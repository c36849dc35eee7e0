import type { ReactNode } from 'react';
import type { QueryOf } from '../../api/queries';
import { useApi } from '../../api/queries';
import { Card } from '../../components/Page';
import { counted } from '../../lib/format';
import { CutShort, clockTime } from './parts';

/** A chart of lines over time. It shows no error, because the list below it does. */
export function Volume({ filter }: { filter: QueryOf<'get-log-statistics'> }): ReactNode {
  const { data } = useApi('get-log-statistics', filter);
  if (!data?.total) return null;
  const { since, until, total, groups, stepSeconds = 1, cutShort } = data;
  const stepOf = (time: string): number => Math.floor(Date.parse(time) / 1000 / stepSeconds);
  const peak = Math.max(...groups.map(({ count }) => count));
  return (
    <Card>
      <CutShort reason={cutShort} />
      <svg
        className="log-volume"
        viewBox={`0 0 ${stepOf(until) - stepOf(since) + 1} 100`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`Lines over time, with ${counted(peak, 'line')} in the busiest step`}
      >
        {groups.map(({ key, count }) => {
          const height = Math.max(3, (100 * count) / peak);
          const start = key ?? since;
          return (
            <rect key={key} x={stepOf(start) - stepOf(since)} y={100 - height} width={0.85} height={height}>
              <title>{`${clockTime(start)}: ${counted(count, 'line')}`}</title>
            </rect>
          );
        })}
      </svg>
      <p className="muted small">
        <strong>{counted(total, 'line')}</strong> from {clockTime(since)} to {clockTime(until)}
      </p>
    </Card>
  );
}
