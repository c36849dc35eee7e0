import { Refusal } from '../../core/common/errors';
import type { Page } from '../../core/store/page';
import type { EngineHooks } from '../hooks';
import type { AssistantFunction, Context, Operation } from './operation';

type Definition = Operation | AssistantFunction;
export type Fields = Record<string, unknown>;

/** What an operation changes, as the API shows it. The API never shows a stored secret. */
export interface Resource {
  /** Equal for operations that name the same resource in the same way. */
  key: string;
  /** Undefined if it does not exist. `known` are earlier views of it, by which a new or renamed one is found. */
  read(...known: unknown[]): Promise<Fields | undefined>;
}

const isParameter = (segment: string): boolean => segment.startsWith(':');
const shapeOf = (path: string): string => path.replace(/:\w+/g, ':');

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof Date);
}

/**
 * Finds the resource of an operation from its path alone: the GET route at that path, or else the item in the list
 * above it. An action such as `/v1/tokens/:id/rotate` belongs to the item that it follows.
 */
export function resourceOf(
  context: Context,
  { route }: Definition,
  input: Fields,
  call: (reader: Definition, input: Fields) => Promise<unknown>,
): Resource | undefined {
  if (!route) return undefined;
  const features: readonly (EngineHooks & { operations?: readonly Operation[] })[] = context.features;
  const readers = [...features.flatMap(({ operations = [] }) => operations), ...context.registry.functions];
  const readerAt = (segments: string[]): Definition | undefined =>
    readers.find(
      ({ route: at, remote }) =>
        at?.method === 'GET' && !remote && shapeOf(at.path) === shapeOf(segments.join('/')),
    );

  const own = route.path.split('/');
  const lastParameter = own.findLastIndex(isParameter);
  const isAction = route.method === 'POST' && route.status !== 201 && lastParameter >= 0;
  const creates = route.method === 'POST' && !isAction;
  const candidates = creates
    ? [[...own, ':id']]
    : [own, own.slice(0, lastParameter + 1)].slice(isAction ? 1 : 0);
  // Last comes the item that holds this one, such as the server of a tool.
  if (!creates) candidates.push(own.slice(0, own.findIndex(isParameter) + 1));

  for (const segments of candidates) {
    const isItem = isParameter(segments.at(-1) ?? '');
    const direct = readerAt(segments);
    const reader = direct ?? (isItem ? readerAt(segments.slice(0, -1)) : undefined);
    if (!reader) continue;
    const names = parametersOf(segments);
    const readerNames = parametersOf(reader.route?.path.split('/') ?? []);
    const itemName = (direct ? readerNames : names).at(-1) ?? 'id';
    const isNamedByOutput = isItem && segments.length >= own.length;
    return {
      key: segments.map((segment) => (isParameter(segment) ? input[segment.slice(1)] : segment)).join('/'),
      async read(...known) {
        const values = names.map((name) => input[name]);
        const views = isNamedByOutput ? known.filter(isFields) : [];
        const identity = views.map((view) => view[itemName] ?? view.id ?? view.name).find(Boolean);
        if (identity) values[names.length - 1] = identity;
        if (values.includes(undefined)) return undefined;
        const request = Object.fromEntries(readerNames.map((name, index) => [name, values[index]]));
        const get = (more: Fields = {}): Promise<unknown> => call(reader, { ...request, ...more });
        try {
          const found = direct ? await get() : await findInList(get, names, values);
          return isFields(found) ? found : undefined;
        } catch (error) {
          if (error instanceof Refusal) return undefined;
          throw error;
        }
      },
    };
  }
  return undefined;
}

function parametersOf(segments: string[]): string[] {
  return segments.filter(isParameter).map((segment) => segment.slice(1));
}

async function findInList(
  get: (more?: Fields) => Promise<unknown>,
  names: string[],
  values: unknown[],
): Promise<Fields | undefined> {
  const matches = (item: Fields): boolean =>
    names.every((name, index) => {
      const value = index === names.length - 1 ? (item[name] ?? item.id ?? item.name) : item[name];
      return value === undefined ? index < names.length - 1 : value === values[index];
    });
  for (let more: Fields | undefined; ; ) {
    const { items = [], next } = (await get(more)) as Partial<Page<Fields>>;
    const found = items.find(matches);
    if (found || !next) return found;
    more = { after: next, limit: 1000 };
  }
}
