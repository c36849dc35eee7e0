import type { ReplyOf } from '../../api/types';
import './charts.css';
import type { ReactNode } from 'react';
import { counted, formatCount, formatMoney } from '../../lib/format';
import { DAY_MS } from './period';

type Figures = ReplyOf<'get-usage-today'>;

function inFull({ inputTokens, outputTokens, requests }: Figures): string {
  return `${formatCount(inputTokens)} in, ${formatCount(outputTokens)} out, ${counted(requests, 'request')}`;
}

function mostOf(rows: Figures[]): number {
  return rows.reduce((most, { tokens }) => Math.max(most, tokens), 1);
}

export function Legend(): ReactNode {
  return ['input', 'output'].map((series) => (
    <small key={series} className="row">
      <svg className="swatch" aria-hidden="true">
        <rect data-series={series} width="100%" height="100%" />
      </svg>
      {series === 'input' ? 'Tokens in' : 'Tokens out'}
    </small>
  ));
}

/** One labelled bar for each row, scaled to the longest. */
export function Bars({
  rows,
  currency,
}: {
  rows: (Figures & { key: string; label: ReactNode })[];
  currency: string;
}): ReactNode {
  const most = mostOf(rows);
  return (
    <ul className="bars stack tight">
      {rows.map((row) => (
        <li key={row.key}>
          <div className="row">
            <span className="grow">{row.label}</span> <small>{inFull(row)}</small>
            {row.unpricedRequests < row.requests && <strong>{formatMoney(row.cost, currency)}</strong>}
          </div>
          <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
            <rect data-series="input" width={row.inputTokens / most} height={1} />
            <rect
              data-series="output"
              x={row.inputTokens / most}
              width={row.outputTokens / most}
              height={1}
            />
          </svg>
        </li>
      ))}
    </ul>
  );
}

/** A column for each day from the first to the last, so that a day with no use is a gap. */
export function Days({
  from,
  to,
  days,
  currency,
}: {
  from: string;
  to: string;
  currency: string;
  days: (Figures & { day: string })[];
}): ReactNode {
  const placeOf = (day: string): number => (Date.parse(day) - Date.parse(from)) / DAY_MS;
  const most = mostOf(days);
  return (
    <>
      <div className="days">
        <small>{formatCount(most)}</small>
        <svg
          viewBox={`0 0 ${placeOf(to) + 1} 1`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`Tokens by day from ${from} to ${to}. The figures follow.`}
        >
          {days.map((day) => {
            const column = { x: placeOf(day.day) + 0.1, width: 0.8 };
            return (
              <g key={day.day}>
                <title>{`${day.day}: ${inFull(day)}`}</title>
                <rect
                  data-series="output"
                  y={1 - day.tokens / most}
                  height={day.outputTokens / most}
                  {...column}
                />
                <rect
                  data-series="input"
                  y={1 - day.inputTokens / most}
                  height={day.inputTokens / most}
                  {...column}
                />
              </g>
            );
          })}
        </svg>
        <div className="row">
          <small className="grow">{from}</small> <small>{to}</small>
        </div>
      </div>
      <details>
        <summary className="muted">The figures of each day</summary>
        <Bars currency={currency} rows={days.map((day) => ({ ...day, key: day.day, label: day.day }))} />
      </details>
    </>
  );
}
