/** What the driver makes of each Postgres type. Those that are not listed arrive as strings. */
export const ARRIVES_AS: Record<string, string[]> = {
  string: ['text', 'numeric'],
  number: ['smallint', 'integer', 'bigint', 'real', 'double precision', 'oid'],
  boolean: ['boolean'],
  Date: ['timestamp with time zone', 'timestamp without time zone', 'date'],
  Buffer: ['bytea'],
  JSON: ['json', 'jsonb'],
  PostgresInterval: ['interval'],
  'number[]': ['smallint[]', 'integer[]', 'real[]', 'double precision[]', 'numeric[]'],
  'string[]': ['text[]', 'bigint[]', 'inet[]', 'cidr[]', 'macaddr[]', 'uuid[]'],
  'boolean[]': ['boolean[]'],
  'Date[]': ['timestamp with time zone[]'],
  'JSON[]': ['json[]', 'jsonb[]'],
};

export function arrivesAs(sqlType: string): string {
  return Object.keys(ARRIVES_AS).find((kind) => ARRIVES_AS[kind]?.includes(sqlType)) ?? 'string';
}
