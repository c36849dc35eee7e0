import { LRUCache } from 'lru-cache';
import { messageOf, Refusal } from '../../core/common/errors';
import { isRedirect, retryAfterOf } from '../../core/common/http';
import { createFetch } from '../../core/common/outbound';
import { asAddress, isPublic } from './subjects';

const MAX_REDIRECTS = 5;
const MAX_BYTES = 4 * 1024 * 1024;
const PAUSE_MS = { usual: 60_000, longest: 3_600_000 };

export interface RdapReply {
  host: string;
  /** Undefined when the server has no such record. */
  body: unknown;
}

function isPrivateAddress(host: string): boolean {
  const address = asAddress(host);
  return address !== undefined && !isPublic(address);
}

const namedHost = createFetch({ maxBytes: MAX_BYTES });
const otherHosts = createFetch({
  maxBytes: MAX_BYTES,
  checkAddress(address) {
    if (isPrivateAddress(address)) throw new Error('it has a private address');
  },
});

/** The servers that answered 429, kept for as long as they asked us to wait. */
const paused = new LRUCache<string, true>({ max: 1000, ttl: PAUSE_MS.usual });

/** Outside servers choose where a query goes next. Only the origin that the admin named may be private or plain HTTP. */
function fetchFor(url: URL, bootstrap: URL): typeof fetch {
  if (url.origin === bootstrap.origin) return namedHost;
  if (url.protocol === 'https:' && !isPrivateAddress(url.hostname)) return otherHosts;
  throw new Refusal(
    'unavailable',
    `The query was referred to ${url.protocol}//${url.host}, which is not a public HTTPS server`,
  );
}

function refuseWhilePaused({ origin, host }: URL): void {
  if (!paused.has(origin)) return;
  const seconds = Math.ceil(paused.getRemainingTTL(origin) / 1000);
  throw new Refusal('unavailable', `${host} has had too many queries. Try again in ${seconds} s.`);
}

/** Returns the reply, or the URL of a redirect. */
async function ask(url: URL, bootstrap: URL, signal: AbortSignal): Promise<RdapReply | URL> {
  refuseWhilePaused(url);
  const response = await fetchFor(url, bootstrap)(url, {
    headers: { Accept: 'application/rdap+json, application/json' },
    signal,
  });
  const { status } = response;
  if (status === 200) return { host: url.host, body: await response.json() };
  await response.body?.cancel();
  const headers = Object.fromEntries(response.headers);
  if (status === 404) return { host: url.host, body: undefined };
  if (isRedirect(status) && headers.location) return new URL(headers.location, url);
  if (status === 429) {
    const asked = retryAfterOf(headers);
    paused.set(url.origin, true, { ttl: Math.ceil(Math.min(asked || PAUSE_MS.usual, PAUSE_MS.longest)) });
    refuseWhilePaused(url);
  }
  throw new Refusal('unavailable', `${url.host} answered HTTP ${status}`);
}

export async function getJson(first: URL, bootstrap: URL, signal: AbortSignal): Promise<RdapReply> {
  let url = first;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const outcome = await ask(url, bootstrap, signal).catch((error: unknown) => {
      if (error instanceof Refusal && error.kind === 'unavailable') throw error;
      throw new Refusal('unavailable', `No usable answer from ${url.host}: ${messageOf(error)}`);
    });
    if (!(outcome instanceof URL)) return outcome;
    url = outcome;
  }
  throw new Refusal('unavailable', `${first.host} redirected the query more than ${MAX_REDIRECTS} times`);
}
