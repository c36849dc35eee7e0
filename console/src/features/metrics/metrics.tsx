import type { ReactNode } from 'react';
import type { Options } from '../../api/queries';
import type { ItemOf, ReplyOf } from '../../api/types';
import { State } from '../../components/Badge';
import { Filter } from '../../components/filters';
import { inWords } from '../../lib/format';
import { useParam } from '../../lib/url';

export type MetricRow = ItemOf<'get-metrics'>;
export type Metric = ReplyOf<'get-metric-details'>;

/** Samples arrive too often for live updates, so they are polled. */
export const FOLLOW_SAMPLES = { pollMs: 30_000 } satisfies Options;

const exact = new Intl.NumberFormat('en', {
  maximumSignificantDigits: 4,
  roundingPriority: 'morePrecision',
  maximumFractionDigits: 0,
});
const PREFIXES = ['', 'k', 'M', 'G', 'T', 'P', 'E'];

/** From a million on with an SI prefix, as "B" for billion would read as bytes. */
export function formatValue(value: number, unit = '', prefixFrom = 1e6): string {
  const size = Math.abs(value);
  const power = size < prefixFrom ? 0 : Math.min(Math.floor(Math.log10(size) / 3), PREFIXES.length - 1);
  return `${exact.format(value / 1000 ** power)}${PREFIXES[power]} ${unit}`.trimEnd();
}

const LOOKS: Partial<Record<MetricRow['state'], string>> = {
  ok: 'normal',
  anomalous: 'warning',
  stale: 'unknown',
  'no-data': 'scheduled',
};

export function MetricState({ metric: { state, severity } }: { metric: MetricRow }): ReactNode {
  if (state === 'breached' && severity) return <State state={severity} />;
  return <State state={LOOKS[state] ?? state}>{state === 'ok' ? 'OK' : inWords(state)}</State>;
}

const PERIODS = [
  { value: '1h', label: '1 hour' },
  { value: '6h', label: '6 hours' },
  { value: '7d', label: '7 days' },
  { value: '30d', label: '30 days' },
];

export function usePeriod(): { period: string; picker: ReactNode } {
  const [chosen, choose] = useParam('period');
  const picker = <Filter label="Period" any="24 hours" options={PERIODS} value={chosen} onChange={choose} />;
  return { period: chosen || '24h', picker };
}
