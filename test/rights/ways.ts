import { consoleRoutes } from '../../api/console';
import { createRoutes } from '../../api/routes';
import { streams } from '../../api/updates';
import type { Feature } from '../../engine/feature';
import type { OpenApiEndpoint } from '../../engine/raw-routes';
import { createRegistry, FEATURES } from '../../features';
import { type Input, schemaOf, type Way } from './inputs';
import type { Client } from './support';

const registry = createRegistry();
const modules: Feature[] = [...consoleRoutes, { streams }, ...FEATURES];
export const { router, endpoints } = createRoutes({ registry } as any, modules);
export const definitions = [...modules.flatMap(({ operations = [] }) => operations), ...registry.functions];

export type Route = OpenApiEndpoint & Way;
const withSchema = <One extends { input?: any }>(one: One) => ({ ...one, schema: schemaOf(one.input) });
export const routes: Route[] = endpoints.map(withSchema);
export const functions = registry.functions.map(withSchema);

/** A user who is no admin may call it. What only operators are offered runs as their account. */
export const isForUsers = ({ right, offeredTo }: { right: string; offeredTo?: string[] }) =>
  right !== 'administer' && right !== 'anyone' && String(offeredTo) !== 'operator';

/** The socket and MCP speak protocols of their own, and are walked in those. */
export const plainRoutes = routes.filter(
  (route) => isForUsers(route) && !['open-terminal', 'mcp'].includes(route.name),
);

const NODES_CSV = 'name,address\nimported,127.0.0.1\n';

export async function request(
  url: string,
  { token }: Client,
  { route, consumes, produces }: Route,
  input: Input,
) {
  const rest = { ...input };
  const path = route.path.replace(/:(\w+)/g, (_, field) => {
    delete rest[field];
    return encodeURIComponent(input[field]);
  });
  const inBody = !consumes && route.method !== 'GET' && route.method !== 'DELETE';
  const raw = consumes && (consumes.includes('text/plain') ? NODES_CSV : '{}');
  const response = await fetch(`${url}${path}?${new URLSearchParams(inBody ? {} : rest)}`, {
    method: route.method,
    headers: {
      'Content-Type': consumes?.[0] ?? 'application/json',
      ...(token && { Authorization: `Bearer ${token}` }),
    },
    body: inBody ? JSON.stringify(rest) : raw,
    redirect: 'manual',
  });
  const isStream = response.ok && produces === 'text/event-stream';
  return { status: response.status, text: await (isStream ? backlogOf(response) : response.text()) };
}

/** A stream begins with all that has happened, and the state of things comes last. */
async function backlogOf(response: Response) {
  let text = '';
  for await (const chunk of response.body!.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (/^event: (state|end|changed)$/m.test(text)) break;
  }
  return text;
}
