import { parse as parseCookies } from 'cookie';
import type { CookieOptions, Request, Response } from 'express';
import { startSession } from '../../core/access/tokens';
import { Vault } from '../../core/access/vault';
import { Refusal } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { setSessionCookie } from '../../core/http/authenticate';
import { publicUrlOf } from '../../core/messages/notice';
import { recordAudit } from '../../engine/gate/audit';
import type { Services } from '../../engine/gate/operation';
import { provisionUser } from './accounts';
import type { Checks } from './provider';
import { returnAddress } from './return-address';
import { CALLBACK_PATH, loadProvider, noteFailure, type SignOnProvider } from './settings';

const log = logger('access');

const LOGIN_MS = 600_000;
const HOUR_MS = 3_600_000;

/** The login page has its own text for each problem, so that it never shows text from a link or a provider. */
export type SignOnProblem = 'expired' | 'provider' | 'no-group' | 'disabled';

/** A login in progress. It is kept encrypted in a cookie, so it is tied to one browser but not to one API process. */
interface Pending extends Checks {
  issuer: string;
  returnTo: string;
  expiresAt: number;
}

interface Site {
  provider: SignOnProvider;
  home: string;
  redirectUri: string;
}

export async function sendToProvider(
  services: Services,
  request: Request,
  response: Response,
): Promise<void> {
  const { provider, home, redirectUri } = await requireSite(services);
  const returnTo = returnAddress(home, request.query.returnTo).href;
  const { beginLogin } = await import('./provider.js');
  try {
    const { url, checks } = await beginLogin(provider, redirectUri);
    const pending: Pending = {
      ...checks,
      issuer: provider.issuer,
      returnTo,
      expiresAt: Date.now() + LOGIN_MS,
    };
    const sealed = cookieVault(services).seal(pending).toString('base64url');
    response.cookie(cookieName(checks.state), sealed, { ...cookieOptions(redirectUri), maxAge: LOGIN_MS });
    response.redirect(url.href);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await report(services, error.message);
    rejectSignOn(response, returnTo, 'provider');
  }
}

export async function returnFromProvider(
  services: Services,
  request: Request,
  response: Response,
): Promise<void> {
  const site = await requireSite(services);
  const pending = pendingLogin(services, request);
  if (pending?.issuer !== site.provider.issuer) return rejectSignOn(response, site.home, 'expired');
  response.clearCookie(cookieName(pending.state), cookieOptions(site.redirectUri));
  try {
    const outcome = await signOn(services, site, request, pending);
    if ('problem' in outcome) return rejectSignOn(response, pending.returnTo, outcome.problem);
    setSessionCookie(response, outcome.token);
    response.redirect(pending.returnTo);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await report(services, error.message);
    rejectSignOn(response, pending.returnTo, 'provider');
  }
}

async function signOn(
  services: Services,
  { provider, redirectUri }: Site,
  request: Request,
  checks: Checks,
): Promise<{ token: string } | { problem: SignOnProblem }> {
  const { finishLogin } = await import('./provider.js');
  // Behind a proxy, the URL of this request differs from the URL that the code was issued for.
  const callback = new URL(new URL(request.originalUrl, redirectUri).search, redirectUri);
  const person = await finishLogin(provider, callback, checks);
  return services.db.transaction(async (tx) => {
    const admission = await provisionUser(tx, services.vault, person, provider);
    if ('rejected' in admission) {
      await report({ ...services, db: tx }, admission.detail);
      return { problem: admission.rejected };
    }
    const details = { address: request.ip, via: 'single sign-on' };
    await recordAudit(tx, { userId: admission.userId, operation: 'login', result: 'done', details });
    return startSession(tx, admission.userId, new Date(Date.now() + provider.sessionHours * HOUR_MS));
  });
}

async function requireSite({ db, vault }: Services): Promise<Site> {
  const provider = await loadProvider(db, vault);
  const home = await publicUrlOf(db, '/');
  const redirectUri = await publicUrlOf(db, CALLBACK_PATH);
  if (!provider || !home || !redirectUri) throw new Refusal('not-found', 'Single sign-on is not set up');
  return { provider, home, redirectUri };
}

function pendingLogin(services: Services, request: Request): Pending | undefined {
  const sealed = parseCookies(request.get('Cookie') ?? '')[cookieName(String(request.query.state))];
  try {
    const pending = cookieVault(services).open<Pending>(Buffer.from(sealed ?? '', 'base64url'));
    return pending.expiresAt > Date.now() ? pending : undefined;
  } catch {
    return undefined;
  }
}

/** Uses its own key, so that no other encrypted value can be used as a login cookie. */
function cookieVault({ vault }: Services): Vault {
  return new Vault(vault.derive('sign-on'));
}

/** Each login has its own cookie, so that two tabs can log in at once. */
function cookieName(state: string): string {
  return `nocturne_login_${state.slice(0, 12)}`;
}

/** SameSite is "lax", because the browser comes back from another site. */
function cookieOptions(redirectUri: string): CookieOptions {
  const { protocol, pathname } = new URL(redirectUri);
  return { httpOnly: true, sameSite: 'lax', secure: protocol === 'https:', path: pathname };
}

async function report({ db, redact }: Services, detail: string): Promise<void> {
  const reason = await redact(detail);
  log.warn({ reason }, 'a single sign-on failed');
  await noteFailure(db, reason);
}

function rejectSignOn(response: Response, address: string, problem: SignOnProblem): void {
  response.redirect(new URL(`#sso=${problem}`, address).href);
}
