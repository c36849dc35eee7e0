import type { Request, Router } from 'express';
import { z } from 'zod';
import { Refusal } from '../../../core/common/errors';
import { bearerOf } from '../../../core/http/authenticate';
import { readJsonBody } from '../../../core/http/json-body';
import type { RouteTools } from '../../../engine/raw-routes';

const query = z.object({
  skills: z
    .string()
    .max(2000)
    .optional()
    .describe('Offer only these, separated by commas, and the general functions'),
});

/** A web page must not be able to use MCP, either from another site or with the console's cookie. */
function refuseBrowsers(request: Request): void {
  const origin = request.get('Origin');
  if (origin !== undefined && URL.parse(origin)?.host !== request.host)
    throw new Refusal('forbidden', 'Origin: MCP cannot be used from another site');
  if (!/^bearer +\S+$/i.test(request.get('Authorization') ?? ''))
    throw new Refusal('unauthenticated', 'Send an API token as "Authorization: Bearer …"');
}

export function mount(router: Router, { authenticate, urlInput, document }: RouteTools): void {
  const right = 'use-assistant';
  document({
    name: 'mcp',
    description: "Nocturne's functions for other assistants: the Model Context Protocol over Streamable HTTP",
    route: { method: 'POST', path: '/mcp' },
    right,
    consumes: ['application/json'],
    input: query,
  });
  router.post('/mcp', async (request, response) => {
    refuseBrowsers(request);
    const context = await authenticate(request, response, right);
    const skills = urlInput(request, query).skills?.split(',');
    await readJsonBody(request, response);
    const { serveMcp } = await import('./serve.js');
    await serveMcp({ ...context, actor: bearerOf(context) }, skills, request, response);
  });
}
