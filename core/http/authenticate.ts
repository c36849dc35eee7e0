import { parse as parseCookies } from 'cookie';
import type { CookieOptions, Request, Response } from 'express';
import { type Actor, type Right, requireRight } from '../access/actor';
import { authenticateToken, type Bearer, isBearer, isIntakeOnly, whyRefused } from '../access/tokens';
import { Refusal } from '../common/errors';
import type { Db } from '../store/db';

export const SESSION_COOKIE_PREFIX = 'nocturne_session';

/**
 * Browsers share cookies between a host's ports, so the name includes the port. It is the port that the
 * browser sees, so all API processes behind a proxy use the same name.
 */
function sessionCookie(request: Request): string {
  const port = /:(\d+)$/.exec(request.host ?? '')?.[1];
  return port ? `${SESSION_COOKIE_PREFIX}_${port}` : SESSION_COOKIE_PREFIX;
}

/** Who is calling, by bearer token or session cookie. Refuses unless they have the right. */
export async function authenticate(db: Db, request: Request, right: Right | 'signed-in'): Promise<Bearer> {
  const secret = secretOf(request);
  if (!secret)
    throw new Refusal('unauthenticated', 'Log in, and send the token as "Authorization: Bearer …"');
  const bearer = await authenticateToken(db, secret);
  if (!bearer) throw new Refusal('unauthenticated', await whyRefused(db, secret));
  if (isIntakeOnly(bearer) && right !== 'send-alerts') {
    throw new Refusal('forbidden', 'This token can only send alerts');
  }
  if (right !== 'signed-in') requireRight(bearer, right);
  return bearer;
}

function secretOf(request: Request): string | undefined {
  const token = /^bearer +(\S+)$/i.exec(request.get('Authorization') ?? '')?.[1];
  if (token) return token;
  const cookie = parseCookies(request.get('Cookie') ?? '')[sessionCookie(request)];
  if (cookie) refuseCrossSite(request);
  return cookie;
}

/**
 * Guards credentials that a browser sends automatically. SameSite alone would trust every other port and
 * subdomain of this host. Following a link is allowed, because the linking page cannot read the reply.
 */
export function refuseCrossSite(request: Request): void {
  if (request.method === 'GET' && request.get('Sec-Fetch-Dest') === 'document') return;
  const site = request.get('Sec-Fetch-Site');
  const origin = request.get('Origin');
  const isOwn = site
    ? site === 'same-origin' || site === 'none'
    : origin === undefined || URL.parse(origin)?.host === request.host;
  if (!isOwn) throw new Refusal('forbidden', 'A browser session cannot be used from another site');
}

function cookieOptions(response: Response): CookieOptions {
  return { httpOnly: true, sameSite: 'strict', secure: response.req.secure };
}

export function setSessionCookie(response: Response, secret: string): void {
  response.cookie(sessionCookie(response.req), secret, cookieOptions(response));
}

export function clearSessionCookie(response: Response): void {
  response.clearCookie(sessionCookie(response.req), cookieOptions(response));
}

/** The caller together with their token, for the operations that are about tokens. */
export function bearerOf({ actor }: { actor: Actor }): Bearer {
  if (!isBearer(actor)) throw new Refusal('forbidden', 'This can only be done over HTTP');
  return actor;
}

/**
 * Refuses API tokens. Use it for operations that give out all of the user's rights, which a token may not
 * have.
 */
export function sessionOf(context: { actor: Actor }): Bearer['token'] {
  const { token } = bearerOf(context);
  if (token.kind !== 'session') throw new Refusal('forbidden', 'This needs a login, not an API token');
  return token;
}
