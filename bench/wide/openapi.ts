import { ROUTES } from '../../client';
import { withQuery } from '../../client/paths';
import type { Pass } from './rows';
import type { Schema } from './values';

export type Input = Record<string, unknown>;

export type RouteKey = keyof typeof ROUTES;

/** Something for each of some routes. */
export type ByRoute<Value> = Partial<Record<RouteKey, Value>>;

export interface Field {
  name: string;
  schema: Schema;
  required: boolean;
  in: string;
}

export interface Route {
  key: RouteKey;
  method: string;
  path: string;
  fields: Field[];
  right?: string;
}

interface Described {
  operationId: RouteKey;
  'x-right'?: string;
  parameters: Field[];
  requestBody?: {
    content: Record<string, { schema?: { properties?: Record<string, Schema>; required?: string[] } }>;
  };
}

function fieldsOf({ parameters, requestBody }: Described): Field[] {
  const { properties = {}, required = [] } = requestBody?.content['application/json']?.schema ?? {};
  return [
    ...parameters.filter((parameter) => parameter.in !== 'header'),
    ...Object.entries(properties).map(([name, schema]) => ({
      name,
      schema,
      required: required.includes(name),
      in: 'body',
    })),
  ];
}

/** Every route that the server describes and that the user has the right to call. */
export async function routesFor({ user }: Pass): Promise<Route[]> {
  const response = await user.client.request('/openapi.json');
  const { paths } = (await response.json()) as { paths: Record<string, Record<string, Described>> };
  return Object.entries(paths)
    .flatMap(([path, methods]) =>
      Object.entries(methods).map(([lowerCase, described]) => {
        const method = lowerCase.toUpperCase();
        return {
          key: described.operationId,
          method,
          path,
          fields: fieldsOf(described),
          right: described['x-right'],
        };
      }),
    )
    .filter(({ key }) => key in ROUTES)
    .filter(({ right }) => user.name === 'admin' || right !== 'administer');
}

/** The text of the reply. An input's `body`, if it has one, is sent as it is. */
export async function call({ user }: Pass, { method, path, fields }: Route, input: Input): Promise<string> {
  const { body, ...given } = input;
  const placeOf = (name: string): string => fields.find((field) => field.name === name)?.in ?? 'body';
  const partIn = (place: string): Record<string, string> =>
    Object.fromEntries(Object.entries(given).filter(([name]) => placeOf(name) === place)) as Record<
      string,
      string
    >;
  const url = path.replace(/\{(\w+)\}/g, (_, name: string) => encodeURIComponent(String(given[name])));
  const text = typeof body === 'string' ? body : JSON.stringify(body ?? partIn('body'));
  const response = await user.client.request(withQuery(url, partIn('query')), {
    method,
    headers: { 'Content-Type': 'application/json' },
    body: ['GET', 'DELETE'].includes(method) ? undefined : text,
  });
  return response.text();
}

/** The last fixed segment before the first parameter, such as `tasks`. */
export function collectionOf(path: string): string {
  return /([^/]*)\/[{:]/.exec(path)?.[1] ?? '';
}
