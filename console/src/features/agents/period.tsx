import { type ReactNode, useMemo } from 'react';
import { Filter } from '../../components/filters';
import { useParam } from '../../lib/url';

export const DAY_MS = 86_400_000;

export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

interface Terms {
  /** The lengths on offer, in days. */
  options: { value: string; label: string }[];
  /** The label of the period that the API takes when it is given none. */
  any: string;
  /** Where a period of so many days begins. It must be the same function at each render. */
  start(days: number): string;
}

function DayField({
  label,
  value,
  onChange,
}: {
  label: string;
  value: string;
  onChange(day: string): void;
}): ReactNode {
  return (
    <label className="filter">
      <span>{label}</span>
      <input
        type="date"
        defaultValue={value}
        max="9999-12-31"
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  );
}

/** The last so many days, or the days between two dates, kept in the address. */
export function usePeriod({ options, any, start }: Terms): { from?: string; to?: string; fields: ReactNode } {
  const [period, setPeriod] = useParam('period');
  const [from, setFrom] = useParam('from');
  const [to, setTo] = useParam('to');
  const offered = options.some(({ value }) => value === period);
  // Compute the start once. If it followed the clock, every render would start a new query.
  const since = useMemo(() => (offered ? start(Number(period)) : undefined), [offered, period, start]);
  const custom = period === 'custom';
  const fields = (
    <>
      <Filter
        label="Period"
        any={any}
        value={period}
        onChange={setPeriod}
        options={[...options, { value: 'custom', label: 'Between dates' }]}
      />
      {custom && <DayField label="From (UTC)" value={from} onChange={setFrom} />}
      {custom && <DayField label="To (UTC)" value={to} onChange={setTo} />}
    </>
  );
  return custom ? { from, to, fields } : { from: since, fields };
}
