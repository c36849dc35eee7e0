import { fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { clientFor } from '../support/api';
import { end } from '../support/nocturne';

export const CLIENT = { clientId: 'nocturne', clientSecret: 'tern~4417 +/lantern' };

export async function startIdentityProvider(redirectUri: string) {
  const redirect_uris = [redirectUri];
  const clients = [
    {
      client_id: CLIENT.clientId,
      client_secret: CLIENT.clientSecret,
      redirect_uris,
      grant_types: ['authorization_code', 'refresh_token'],
    },
    { client_id: 'public', token_endpoint_auth_method: 'none', redirect_uris },
  ];
  const child = fork(
    join(__dirname, 'identity-provider.mjs'),
    [JSON.stringify({ clients, scope: 'openid profile email offline_access' })],
    { silent: true },
  );
  const [issuer] = await once(child, 'message');
  async function setAccount(sub: string, claims?: object) {
    child.send({ sub, claims });
    await once(child, 'message');
  }
  return { issuer: issuer as string, setAccount, close: () => end(child, 'SIGKILL') };
}

/** A browser's cookies and redirects, a step at a time. */
export function visitor(site: string) {
  const cookies = new Map<string, string>();

  async function go(url: string | URL, body?: URLSearchParams) {
    const Cookie = [...cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(url, {
      method: body ? 'POST' : 'GET',
      body,
      headers: { Cookie },
      redirect: 'manual',
    });
    for (const header of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(header)!;
      if (value) cookies.set(name!, value);
      else cookies.delete(name!);
    }
    const location = response.headers.get('Location');
    if (!location) throw new Error(`${response.status} from ${url}: ${await response.text()}`);
    return new URL(location, url);
  }

  const begin = (returnTo = '/') => go(`${site}/v1/sso/login?${new URLSearchParams({ returnTo })}`);

  /** Returns the address that the provider sends the browser back to. Null claims are a person who declines. */
  async function authorise(request: URL, claims: object | null) {
    const form = await go(request);
    return go(await go(form, new URLSearchParams({ claims: JSON.stringify(claims) })));
  }

  /** How the login ended, with a client for its session. */
  async function finish(callback: URL) {
    const landing = await go(callback);
    const token = [...cookies].find(([name]) => name.startsWith('nocturne_session'))?.[1];
    const client = clientFor(site, token);
    return {
      ...client,
      landing: landing.href,
      problem: landing.hash,
      status: (await client.get('/v1/status')).body,
    };
  }

  return { cookies, begin, authorise, finish };
}
