import { useParams, useSearchParams } from 'react-router';

/** The `:id` of the page's route. */
export function useId(): number {
  return Number(useParams().id);
}

declare const fromAddress: unique symbol;

/** Text from the address. It may be given for any filter of a query, because the API validates it. */
export type Param = string & { [fromAddress]: true };

/** An address with a query. Empty values are left out. */
export function withParams(path: string, params: Record<string, string | number | null | undefined>): string {
  const given = Object.entries(params).filter(([, value]) => (value ?? '') !== '');
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `${path}?${query}` : path;
}

/** State that is kept in the address, so that a filtered list can be linked to. */
export function useParam(name: string, initial = ''): [Param, (value: string) => void] {
  const [params, setParams] = useSearchParams();
  const set = (value: string): void => {
    const next = new URLSearchParams(location.search);
    if (value === initial) next.delete(name);
    else next.set(name, value);
    setParams(next, { replace: true });
  };
  return [(params.get(name) ?? initial) as Param, set];
}
