import { existsSync } from 'node:fs';
import { join } from 'node:path';
import express, { type Request, Router } from 'express';
import helmet from 'helmet';
import { z } from 'zod';
import { Refusal } from '../core/common/errors';
import { bearerOf, refuseCrossSite, setSessionCookie } from '../core/http/authenticate';
import type { Feature } from '../engine/feature';
import { TEMPORAL_UI_PATH } from './temporal-ui';

const FOLDER = join(__dirname, '../public');

const policy = helmet.contentSecurityPolicy({
  useDefaults: false,
  directives: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    formAction: ["'self'"],
    baseUri: ["'none'"],
    frameAncestors: ["'none'"],
  },
});

/** Serves the built console. It is mounted after the API's routes, and answers only a browser's requests. */
export function consolePages(): Router {
  const router = Router();
  if (!existsSync(FOLDER)) return router;
  router.use(
    '/assets',
    express.static(join(FOLDER, 'assets'), {
      redirect: false,
      // A file's name holds the hash of its content.
      setHeaders: (response) => response.setHeader('Cache-Control', 'public, max-age=31536000, immutable'),
    }),
  );
  router.use(policy, (request, response, next) => {
    if (isPage(request)) response.sendFile('index.html', { root: FOLDER });
    else next();
  });
  return router;
}

/** A script or a monitor that mistypes a path must get its 404, not a page. */
function isPage(request: Request): boolean {
  if (!['GET', 'HEAD'].includes(request.method) || /^\/(v1|assets)(\/|$)/.test(request.path)) return false;
  return request.path === '/' || request.accepts('json', 'html') === 'html';
}

/** Lets a link such as /#token=… open the console already logged in. */
const linkLogin: Feature = {
  mount(router, { authenticate, document }) {
    document({
      name: 'set-session-cookie',
      description: 'For browsers: puts the session token of the Authorization header in an HttpOnly cookie',
      route: { method: 'POST', path: '/v1/login/cookie' },
      right: 'signed-in',
      output: z.void(),
    });
    router.post('/v1/login/cookie', async (request, response) => {
      refuseCrossSite(request);
      const { token } = bearerOf(await authenticate(request, response, 'signed-in'));
      const secret = /^bearer +(\S+)$/i.exec(request.get('Authorization') ?? '')?.[1];
      if (!secret || token.kind !== 'session') {
        throw new Refusal('invalid', 'Only a token from POST /v1/login can become a browser session');
      }
      setSessionCookie(response, secret);
      response.status(204).end();
    });
  },
};

/** The Temporal UI's addresses hold the namespace, which only the server knows. */
const workflowLink: Feature = {
  mount(router, { authenticate, document, urlInput }) {
    const input = z.object({ workflowId: z.string().max(255) });
    const route = { method: 'GET', path: '/v1/workflows/:workflowId' } as const;
    const description = "For browsers: redirects to a workflow's history in the Temporal UI";
    document({ name: 'open-workflow', description, route, right: 'administer', input, output: z.void() });
    router.get(route.path, async (request, response) => {
      await authenticate(request, response, 'administer');
      const { TEMPORAL_ADDRESS, TEMPORAL_NAMESPACE } = process.env;
      const namespace = (TEMPORAL_ADDRESS && TEMPORAL_NAMESPACE) || 'default';
      const path = ['namespaces', namespace, 'workflows', urlInput(request, input).workflowId];
      response.redirect(`${TEMPORAL_UI_PATH}/${path.map(encodeURIComponent).join('/')}`);
    });
  },
};

export const consoleRoutes = [linkLogin, workflowLink];
