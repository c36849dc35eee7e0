import { consoleRoutes } from '../../api/console';
import { monitoringRoutes } from '../../api/monitoring';
import { createRoutes } from '../../api/routes';
import { streams } from '../../api/updates';
import type { Services } from '../../engine/gate/operation';
import type { OpenApiEndpoint } from '../../engine/raw-routes';
import { createRegistry, FEATURES } from '../../features';
import { code, fieldsOf, groupsOf, page, prose, table } from './markdown';

/** Every route that the server has. */
export function allEndpoints(): OpenApiEndpoint[] {
  const modules = [monitoringRoutes(async () => true), ...consoleRoutes, { streams }, ...FEATURES];
  // No request is served, so no other service is used.
  return createRoutes({ registry: createRegistry() } as Services, modules).endpoints;
}

export function routesPage(): string {
  const registry = createRegistry();
  const sorted = allEndpoints().toSorted((a, b) => a.route.path.localeCompare(b.route.path, 'en'));

  // A function's description is in functions.md.
  const describe = ({ name, description }: OpenApiEndpoint): string =>
    registry.find(name)?.description === description ? `The function ${code(name)}` : prose(description);
  const toRow = (endpoint: OpenApiEndpoint): string[] => [
    code(`${endpoint.route.method} ${endpoint.route.path}`),
    endpoint.right,
    inputOf(endpoint),
    describe(endpoint),
  ];
  return page(
    'HTTP routes',
    "[The HTTP API](../guides/connect-other-tools.md) has the rules that all routes share. A server's `/openapi.json` has the type of every field,\n" +
      'and the replies. Required fields are in bold. [Functions](functions.md) have a page of their own.',
    ...groupsOf(sorted, ({ route }) => route.path.split('/')[2] ?? 'server').flatMap(([topic, members]) => [
      `## ${topic}`,
      table(['Route', 'Right', 'Input', 'Does'], members.map(toRow)),
    ]),
  );
}

function inputOf({ input, route }: OpenApiEndpoint): string {
  const inPath = route.path.match(/(?<=:)\w+/g) ?? [];
  return input ? fieldsOf(input, inPath) : '';
}
