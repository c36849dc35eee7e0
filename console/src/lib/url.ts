import { useParams, useSearchParams } from 'react-router';

/** The `:id` of the page's route. */
export function useId(): number {
  return Number(useParams().id);
}

/** State that is kept in the address, so that a filtered list can be linked to. */
export function useParam(name: string, initial = ''): [string, (value: string) => void] {
  const [params, setParams] = useSearchParams();
  const set = (value: string): void => {
    const next = new URLSearchParams(location.search);
    if (value === initial) next.delete(name);
    else next.set(name, value);
    setParams(next, { replace: true });
  };
  return [params.get(name) ?? initial, set];
}
