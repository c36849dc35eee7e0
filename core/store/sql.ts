import { storable } from '../common/text';

/** A piece of SQL with its parameters. Interpolated values are always bound; fragments nest. */
export class Sql {
  constructor(
    readonly parts: readonly string[],
    readonly values: readonly unknown[],
  ) {}
}

export function sql(parts: TemplateStringsArray, ...values: unknown[]): Sql {
  return new Sql(parts, values);
}

/** JSON.stringify writes NUL and half a surrogate pair, which Postgres refuses, as escapes; whole pairs it leaves alone. */
const ESCAPE = /\\(?:(u0000|ud[89a-f]..)|.)/g;

/** Binds a value to a json or jsonb column. Without this, pg sends an array as a Postgres array. */
export function json(value: unknown): string | null {
  if (value === undefined || value === null) return null;
  return JSON.stringify(value).replace(ESCAPE, (whole, refused) => (refused ? '\uFFFD' : whole));
}

export function joined(fragments: Sql[], separator: ', ' | ' and ' | ' or '): Sql {
  return new Sql(['', ...fragments.map((_, i) => (i + 1 < fragments.length ? separator : ''))], fragments);
}

/** The conditions that are present, joined with `and`: `allOf(state && sql`state = ${state}`)`. */
export function allOf(...conditions: (Sql | undefined | null | false | '' | 0)[]): Sql {
  const present = conditions.filter((condition) => condition instanceof Sql);
  return joined([sql`true`, ...present.map((condition) => sql`(${condition})`)], ' and ');
}

/** `column = value, …` for each camelCase field that is not undefined. */
export function assignments(fields: Record<string, unknown>): Sql {
  const changed = Object.entries(fields).filter(([, value]) => value !== undefined);
  return joined(
    changed.map(([field, value]) => {
      const column = field.replace(/\W/g, '').replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
      return new Sql([`"${column}" = `, ''], [value]);
    }),
    ', ',
  );
}

/** Milliseconds until a time, by the database's clock, which all processes share. */
export function msUntil(time: Sql): Sql {
  return sql`ceil(1000 * extract(epoch from ${time} - now()))::bigint`;
}

function bindable(value: unknown): unknown {
  if (typeof value === 'string') return storable(value);
  return Array.isArray(value) ? value.map(bindable) : value;
}

export function compileSql(query: Sql, values: unknown[] = []): { text: string; values: unknown[] } {
  const text = query.parts.reduce((sofar, part, index) => {
    const value = query.values[index - 1];
    return (
      sofar +
      (value instanceof Sql ? compileSql(value, values).text : `$${values.push(bindable(value))}`) +
      part
    );
  });
  return { text, values };
}
