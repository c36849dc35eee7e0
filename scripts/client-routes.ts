import { join } from 'node:path';
import { allEndpoints } from './reference/routes';

export const CLIENT_ROUTES_FILE = join(__dirname, '../client/routes.ts');

/** The text of client/routes.ts. */
export function clientRoutes(): string {
  const rows = allEndpoints()
    .toSorted((a, b) => a.name.localeCompare(b.name, 'en'))
    .map(({ name, route }) => `  '${name}': { method: '${route.method}', path: '${route.path}' },\n`);
  return `// \`npm run docs\` writes this file. Run that after you add, rename or remove a route.
import type { RouteTable } from './definitions';

// biome-ignore format: It is generated.
export const ROUTES = {
${rows.join('')}} as const satisfies RouteTable;
`;
}
