import { ROUTES } from './routes';
import type { Args, RouteName } from './types';

/** The path and query of a route, for a link, a download, a WebSocket or a body that is not JSON. */
export function pathOf<Name extends RouteName>(name: Name, ...[input]: Args<Name>): string {
  const { path, rest } = fillPath(name, input);
  return withQuery(path, rest);
}

/** Puts the path's parameters in place, and returns the fields that are left for the query or the body. */
export function fillPath(name: RouteName, input: unknown): { path: string; rest: object } {
  const fields = new Map(Object.entries(input ?? {}));
  const path = ROUTES[name].path.replace(/:(\w+)/g, (_, field: string) => {
    const value = String(fields.get(field) ?? '');
    // An empty value, "." or ".." would make this the path of another route.
    if (/^\.{0,2}$/.test(value)) throw new Error(`"${value}" is not an id or a name`);
    fields.delete(field);
    return encodeURIComponent(value);
  });
  return { path, rest: Object.fromEntries(fields) };
}

export function withQuery(path: string, query: object): string {
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) search.append(name, String(value));
  }
  return search.size > 0 ? `${path}?${search}` : path;
}
