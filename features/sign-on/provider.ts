import { LRUCache } from 'lru-cache';
import * as oidc from 'openid-client';
import { messageOf, Refusal } from '../../core/common/errors';
import { createFetch } from '../../core/common/outbound';
import { type Claims, claimAt, type Person } from './claims';
import type { SignOnProvider } from './settings';

const TIMEOUT_SECONDS = 15;
const OFFLINE_ACCESS = 'offline_access';

/** Cached, because anyone can start a login, and that must not cause a request to the provider each time. */
const discovered = new LRUCache<string, oidc.Configuration>({ max: 1, ttl: 600_000 });

/** What a login is checked against when the browser comes back. */
export interface Checks {
  state: string;
  nonce: string;
  verifier: string;
}

/** Refuses unless the issuer answers as an OpenID provider of that name. */
export async function discoverIssuer({
  issuer,
  clientId,
  clientSecret,
}: SignOnProvider): Promise<oidc.Configuration> {
  const url = new URL(issuer);
  // The settings allow plain HTTP only for loopback addresses.
  const transport = url.protocol === 'http:' ? [oidc.allowInsecureRequests] : [];
  try {
    return await oidc.discovery(url, clientId, undefined, authentication(clientSecret), {
      timeout: TIMEOUT_SECONDS,
      [oidc.customFetch]: createFetch({ maxBytes: 2 ** 20 }) as oidc.CustomFetch,
      execute: [oidc.enableNonRepudiationChecks, ...transport],
    });
  } catch (error) {
    throw new Refusal('invalid', `issuer: cannot read its OpenID configuration (${reasonOf(error)})`);
  }
}

/** Providers disagree on how a secret is encoded in the header, so it goes in the body wherever that is offered. */
function authentication(secret: string | null): oidc.ClientAuth {
  if (!secret) return oidc.None();
  return (server, ...request) => {
    const inBody = server.token_endpoint_auth_methods_supported?.includes('client_secret_post');
    return (inBody ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(secret)(server, ...request);
  };
}

async function configurationOf(provider: SignOnProvider): Promise<oidc.Configuration> {
  const key = JSON.stringify([provider.issuer, provider.clientId, provider.clientSecret]);
  const cached = discovered.get(key);
  if (cached) return cached;
  const configuration = await discoverIssuer(provider);
  discovered.set(key, configuration);
  return configuration;
}

/** Some providers refuse a login that names a scope which they do not know. */
function asksForOfflineAccess({ offlineAccess }: SignOnProvider, configuration: oidc.Configuration): boolean {
  return (
    offlineAccess !== 'off' &&
    configuration.serverMetadata().scopes_supported?.includes(OFFLINE_ACCESS) === true
  );
}

/** Returns the URL to send the browser to, and the values to check when it comes back. */
export async function beginLogin(
  provider: SignOnProvider,
  redirectUri: string,
): Promise<{ url: URL; checks: Checks }> {
  const checks = {
    state: oidc.randomState(),
    nonce: oidc.randomNonce(),
    verifier: oidc.randomPKCECodeVerifier(),
  };
  const configuration = await configurationOf(provider);
  const offline = asksForOfflineAccess(provider, configuration);
  const url = oidc.buildAuthorizationUrl(configuration, {
    redirect_uri: redirectUri,
    scope: [...new Set([...provider.scopes.split(' '), ...(offline ? [OFFLINE_ACCESS] : [])])].join(' '),
    // OpenID Connect Core, section 11: offline access needs consent, unless the provider has it in another way.
    ...(offline && provider.offlineAccess === 'consent' && { prompt: 'consent' }),
    state: checks.state,
    nonce: checks.nonce,
    code_challenge: await oidc.calculatePKCECodeChallenge(checks.verifier),
    code_challenge_method: 'S256',
  });
  return { url, checks };
}

/** Exchanges the code for the person's identity. Of the provider's tokens, only an offline refresh token is kept. */
export async function finishLogin(provider: SignOnProvider, callback: URL, checks: Checks): Promise<Person> {
  const configuration = await configurationOf(provider);
  try {
    const tokens = await oidc.authorizationCodeGrant(configuration, callback, {
      expectedState: checks.state,
      expectedNonce: checks.nonce,
      pkceCodeVerifier: checks.verifier,
    });
    // An expected nonce makes the ID token required.
    const signed = tokens.claims() as oidc.IDToken;
    const isComplete =
      claimAt(signed, provider.groupsClaim) !== undefined && (signed.preferred_username ?? signed.email);
    const asksForMore = !isComplete && configuration.serverMetadata().userinfo_endpoint;
    const more = asksForMore ? await oidc.fetchUserInfo(configuration, tokens.access_token, signed.sub) : {};
    // Any other refresh token ends with the person's session at the provider, which would look like their removal.
    const refreshToken = asksForOfflineAccess(provider, configuration) ? tokens.refresh_token : undefined;
    return { issuer: signed.iss, subject: signed.sub, claims: { ...more, ...signed }, refreshToken };
  } catch (error) {
    throw new Refusal('unauthenticated', `The login failed: ${reasonOf(error)}`);
  }
}

/**
 * Asks the provider about a person. Returns undefined if it no longer accepts their refresh token, and throws if it
 * cannot answer. A new token is passed to `keep` at once, because the old one may no longer be valid.
 */
export async function refreshPerson(
  provider: SignOnProvider,
  subject: string,
  refreshToken: string,
  keep: (refreshToken: string) => Promise<unknown>,
): Promise<Claims | undefined> {
  const configuration = await configurationOf(provider);
  try {
    const tokens = await oidc.refreshTokenGrant(configuration, refreshToken);
    if (tokens.refresh_token) await keep(tokens.refresh_token);
    // OpenID Connect Core, section 12.2: the reply may lack an ID token. If it has one, it must name the same person.
    const signed = tokens.claims();
    if (signed && signed.sub !== subject) throw new Error('It answered about another person');
    if (signed && claimAt(signed, provider.groupsClaim) !== undefined) return signed;
    const hasMore = configuration.serverMetadata().userinfo_endpoint;
    const more = hasMore ? await oidc.fetchUserInfo(configuration, tokens.access_token, subject) : {};
    if (!signed && claimAt(more, provider.groupsClaim) === undefined)
      throw new Error('It did not send the groups');
    return { ...more, ...signed };
  } catch (error) {
    if (error instanceof oidc.ResponseBodyError && error.error === 'invalid_grant') return undefined;
    throw new Refusal('unavailable', reasonOf(error));
  }
}

/** The library's own messages are general. What went wrong is in the provider's reply, or in the cause. */
function reasonOf(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError) {
    return [error.error, error.error_description].filter(Boolean).join(', ');
  }
  const { cause } = error as Error;
  if (cause instanceof Response) return `HTTP ${cause.status}, ${messageOf(error)}`;
  return cause instanceof Error ? `${messageOf(error)}, ${cause.message}` : messageOf(error);
}
