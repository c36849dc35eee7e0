import { type PointerEvent, type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import { useApi } from '../../api/queries';
import { Loaded } from '../../components/states';
import { FOLLOW_SAMPLES, formatValue } from './metrics';
import { bandAround, type History, lineThrough, type Mark, plot } from './plot';
import './chart.css';

const POINTS = 240;

const moment = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
});

function Moment({ at }: { at: string }): ReactNode {
  return <time dateTime={at}>{moment.format(new Date(at))}</time>;
}

function describe({ summary, unit }: History): string {
  if (!summary) return 'No samples in this period';
  return `Min ${formatValue(summary.min)} · mean ${formatValue(summary.mean)} · max ${formatValue(summary.max, unit)}`;
}

function Drawing({ history, limits }: { history: History; limits: number[] }): ReactNode {
  const [pointer, setPointer] = useState<number>();
  const { ticks, runs, yOf } = plot(history, limits);
  const distance = ({ x }: Mark): number => Math.abs(x - (pointer ?? 0));
  const [pointed] = pointer === undefined ? [] : runs.flat().sort((a, b) => distance(a) - distance(b));
  const follow = ({ clientX, currentTarget }: PointerEvent): void => {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointer((100 * (clientX - left)) / width);
  };
  const across = (values: number[]): string => values.map((value) => `M0 ${yOf(value)}H100`).join('');

  return (
    <div className="chart-frame small muted">
      <div className="chart-ticks" aria-hidden>
        {ticks.map((tick) => (
          <span key={tick}>{formatValue(tick, '', 1000)}</span>
        ))}
      </div>
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`${history.name} on ${history.node}. ${describe(history)}`}
        onPointerDown={follow}
        onPointerMove={follow}
        onPointerLeave={() => setPointer(undefined)}
      >
        <path className="chart-grid" d={across(ticks)} />
        <path className="chart-band" d={runs.map(bandAround).join('')} />
        <path className="chart-limit" d={across(limits)} />
        <path className="chart-line" d={runs.map(lineThrough).join('')} />
        {pointed && <path className="chart-pointer" d={`M${pointed.x} 0V100`} />}
      </svg>
      <div className="chart-times">
        <Moment at={history.from} />
        <Moment at={history.to} />
      </div>
      <div className="chart-figures">
        {pointed ? (
          <>
            <Moment at={pointed.time} />: <strong>{formatValue(pointed.value, history.unit)}</strong>
          </>
        ) : (
          describe(history)
        )}
      </div>
    </div>
  );
}

interface Props {
  metricId: number;
  period: string;
  /** Without it, the chart ends at the current time and keeps updating. */
  to?: string;
  /** Drawn as dashed lines. */
  limits?: number[];
  /** On the metric's own page: taller, and without a caption. */
  alone?: boolean;
}

export function Chart({ metricId, period, to, limits = [], alone }: Props): ReactNode {
  const query = useApi(
    'get-historical-data',
    { id: metricId, period, to, points: POINTS },
    to ? {} : FOLLOW_SAMPLES,
  );
  return (
    <figure className="chart" data-alone={alone}>
      <Loaded query={query}>
        {(history) => (
          <>
            {!alone && (
              <figcaption>
                <Link to={`/data/${metricId}`}>{history.name}</Link>{' '}
                <span className="muted">on {history.node}</span>
              </figcaption>
            )}
            <Drawing history={history} limits={limits} />
          </>
        )}
      </Loaded>
    </figure>
  );
}
