import type { ReactNode } from 'react';
import { Chart } from './Chart';

const MAX_CHARTS = 6;

/** A model wrote the block. The ids go into a path, so they must be numbers. The API validates the rest. */
function parse(source: string): { metrics: number[]; period: string; to?: string } | undefined {
  try {
    const { metrics, period = '24h', to } = JSON.parse(source);
    const usable = metrics.length > 0 && metrics.length <= MAX_CHARTS && metrics.every(Number.isInteger);
    return usable ? { metrics, period: String(period), to: to ? String(to) : undefined } : undefined;
  } catch {
    return undefined;
  }
}

/** `fallback` stands in for a block that is malformed, or is still being written. */
export default function ChartBlock({ source, fallback }: { source: string; fallback: ReactNode }): ReactNode {
  const request = parse(source);
  if (!request) return fallback;
  const { metrics, ...range } = request;
  return [...new Set(metrics)].map((id) => <Chart key={id} metricId={id} {...range} />);
}
