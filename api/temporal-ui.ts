import { ServerResponse } from 'node:http';
import basicAuth from 'basic-auth';
import type { Request, RequestHandler, Response } from 'express';
import { createProxyMiddleware } from 'http-proxy-middleware';
import { Refusal } from '../core/common/errors';
import {
  authenticate,
  refuseCrossSite,
  SESSION_COOKIE_PREFIX,
  setSessionCookie,
} from '../core/http/authenticate';
import { HttpRefusal } from '../core/http/errors';
import type { Db } from '../core/store/db';
import { logIn } from '../features/access';
import { renderWorkflowText } from './temporal-ui-text';

export const TEMPORAL_UI_PATH = '/temporal';

/** Shows admins the Temporal UI, which has no login of its own. It must be set to serve under the same path. */
export function temporalUi(db: Db, url: string | undefined): RequestHandler[] {
  const guard: RequestHandler = async (request, response, next) => {
    await requireAdmin(db, request, response);
    if (!url) throw new Refusal('not-found', 'No Temporal UI is set up for this server');
    if (request.path === '/render') return renderWorkflowText(request, response);
    withholdCredentials(request);
    next();
  };
  if (!url) return [guard];

  const proxy = createProxyMiddleware<Request, Response>({
    target: new URL(url).origin,
    changeOrigin: true,
    autoRewrite: true,
    pathRewrite: (_path, request) => request.originalUrl,
    on: {
      proxyRes({ headers }, _request, response) {
        // The UI's cookies would otherwise replace the session that was just started.
        headers['set-cookie'] &&= [response.get('Set-Cookie') ?? [], headers['set-cookie']].flat();
      },
      error(_error, request, response) {
        if (response instanceof ServerResponse && !response.headersSent) {
          request.next?.(new HttpRefusal(502, 'The Temporal UI does not answer'));
        } else {
          response.destroy();
        }
      },
    },
  });
  return [guard, proxy];
}

/** Without a session, the browser shows its own login prompt. A correct answer starts a session. */
async function requireAdmin(db: Db, request: Request, response: Response): Promise<void> {
  const bySession = (): Promise<unknown> => authenticate(db, request, 'administer');
  const byPrompt = async (): Promise<unknown> => {
    const credentials = basicAuth(request);
    if (!credentials) return showPrompt();
    refuseCrossSite(request);
    const { token } = await logIn(db, request, credentials.name, credentials.pass);
    setSessionCookie(response, token);
    request.headers.authorization = `Bearer ${token}`;
    return bySession();
  };
  await bySession().catch(ifUnauthenticated(byPrompt)).catch(ifUnauthenticated(showPrompt));
}

function showPrompt(): never {
  throw new HttpRefusal(401, 'Log in as an admin to see the Temporal UI', {
    'WWW-Authenticate': 'Basic realm="Nocturne", charset="UTF-8"',
  });
}

function ifUnauthenticated(recover: () => unknown): (error: unknown) => unknown {
  return (error) => {
    if (error instanceof Refusal && error.kind === 'unauthenticated') return recover();
    throw error;
  };
}

/** The UI needs its own cookies, such as its CSRF token, but must never see ours, or another instance's. */
function withholdCredentials({ headers }: Request): void {
  delete headers.authorization;
  headers.cookie = (headers.cookie ?? '')
    .split(';')
    .filter((cookie) => !cookie.trim().startsWith(SESSION_COOKIE_PREFIX))
    .join(';');
}
