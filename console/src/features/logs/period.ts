import { useSearchParams } from 'react-router';

const HOUR_MS = 3_600_000;
export const LAST_HOUR = '-1h';

/** Each end is a time or an age such as "-6h". Without `until`, the period ends now. */
export interface Period {
  since: string;
  until?: string;
}

/** From one time to another in milliseconds, widened to whole seconds. */
export function between(start: number, end: number): Period {
  const at = (seconds: number): string => new Date(seconds * 1000).toISOString().replace('.000', '');
  return { since: at(Math.floor(start / 1000)), until: at(Math.ceil(end / 1000)) };
}

function hourBefore(until = ''): string {
  const end = Date.parse(until);
  return Number.isNaN(end) ? LAST_HOUR : between(end - HOUR_MS, end).since;
}

/** The period in the address. Each change is a step in the history, so that Back undoes a zoom. */
export function usePeriod(): [Period, (period: Period) => void] {
  const [params, setParams] = useSearchParams();
  const until = params.get('until') || undefined;
  const set = (period: Period): void => {
    const next = new URLSearchParams(location.search);
    next.set('since', period.since);
    if (period.until) next.set('until', period.until);
    else next.delete('until');
    setParams(next);
  };
  return [{ since: params.get('since') || hourBefore(until), until }, set];
}
