import { type Request, type Response, Router } from 'express';
import { authenticate } from '../core/http/authenticate';
import { HttpRefusal } from '../core/http/errors';
import { readJsonBody } from '../core/http/json-body';
import type { Feature } from '../engine/feature';
import { parseInput } from '../engine/gate/checks';
import { gatherInput } from '../engine/gate/gather-input';
import type {
  AssistantFunction,
  Context,
  Needed,
  Operation,
  Route,
  Services,
  Stream,
} from '../engine/gate/operation';
import { perform } from '../engine/gate/perform';
import { performOnce } from '../engine/gate/perform-once';
import type { OpenApiEndpoint, RouteTools } from '../engine/raw-routes';
import { checkReply } from './check-reply';
import { idempotencyKeyOf } from './idempotency';
import { sendEvents } from './stream';

type Routed = (Operation | AssistantFunction) & { route: Route };

export function createRoutes(
  services: Services,
  features: readonly Feature[],
): { router: Router; endpoints: OpenApiEndpoint[] } {
  const router = Router();
  const endpoints: OpenApiEndpoint[] = [];
  const tools: RouteTools = {
    services,
    authenticate: (request, response, right) => contextFor(services, request, response, right),
    urlInput: ({ params, query }, schema) => parseInput(schema, gatherInput(schema, { params, query })),
    document: (endpoint) => void endpoints.push(endpoint),
  };

  const definitions = [
    ...features.flatMap((feature) => feature.operations ?? []),
    ...services.registry.functions,
  ];
  for (const definition of new Set(definitions)) {
    if (definition.route) serveOperation(router, tools, definition as Routed);
  }
  for (const feature of features) {
    for (const stream of feature.streams ?? []) serveStream(router, tools, stream);
    feature.mount?.(router, tools);
  }
  refuseOtherMethods(router, endpoints);
  // Express takes the first match, so /objects/search has to stand before /objects/:id.
  router.stack.sort((a, b) => specificity(a.route?.path).localeCompare(specificity(b.route?.path)));
  return { router, endpoints };
}

async function contextFor(
  services: Services,
  request: Request,
  response: Response,
  right: Needed,
): Promise<Context> {
  const callerLeft = new AbortController();
  response.once('close', () => {
    if (!response.writableFinished) callerLeft.abort();
  });
  const actor = await authenticate(services.db, request, right);
  response.locals.userId = actor.id;
  return { ...services, actor, signal: callerLeft.signal };
}

function serveOperation(router: Router, tools: RouteTools, definition: Routed): void {
  const { method, path, status } = definition.route;
  const takesKey = method !== 'GET';
  tools.document({ ...definition, takesKey });
  router[method.toLowerCase() as Lowercase<typeof method>](path, async (request, response) => {
    const context = await tools.authenticate(request, response, definition.right);
    await readJsonBody(request, response);
    const input = gatherInput(definition.input, request);
    const key = takesKey && idempotencyKeyOf(request);
    const output = await (key
      ? performOnce(context, definition, input, key)
      : perform(context, definition, input));
    checkReply(definition, output);
    if (output === undefined) response.status(status ?? 204).end();
    else response.status(status ?? 200).json(output);
  });
}

function serveStream(router: Router, tools: RouteTools, stream: Stream): void {
  tools.document({ ...stream, route: { method: 'GET', path: stream.path }, produces: 'text/event-stream' });
  router.get(stream.path, async (request, response) => {
    const context = await tools.authenticate(request, response, stream.right);
    // A browser reconnects to the same URL, so the header overrides the query.
    const after = request.get('Last-Event-ID');
    const query = after ? { ...request.query, after } : request.query;
    const input = parseInput(stream.input, gatherInput(stream.input, { params: request.params, query }));
    await sendEvents(
      response,
      context,
      (streaming) => stream.events(streaming, input),
      () => authenticate(context.db, request, stream.right),
    );
  });
}

function refuseOtherMethods(router: Router, endpoints: OpenApiEndpoint[]): void {
  const byShape = new Map<string, Route[]>();
  for (const { route } of endpoints) {
    const shape = route.path.replace(/:\w+/g, ':id');
    const siblings = byShape.get(shape) ?? [];
    if (siblings.some(({ method }) => method === route.method)) {
      throw new Error(`${route.method} ${route.path} is defined twice`);
    }
    byShape.set(shape, [...siblings, route]);
  }
  for (const [shape, routes] of byShape) {
    const allowed = routes.map(({ method }) => method).join(', ');
    router.all(shape, (request) => {
      throw new HttpRefusal(405, `${request.method} is not allowed here. Use ${allowed}.`, {
        Allow: allowed,
      });
    });
  }
}

/** Sorts a fixed segment before a parameter in the same place. */
function specificity(path = ''): string {
  return String(path)
    .split('/')
    .map((segment) => (segment.includes(':') ? '1' : '0'))
    .join('');
}
