const MAX_LENGTH = 1000;

/** The page to show after a login: `wanted` if it is on this site, otherwise the front page. */
export function returnAddress(home: string, wanted: unknown): URL {
  const front = new URL(home);
  const url = typeof wanted === 'string' ? URL.parse(wanted, home) : null;
  // Comparing only the origin would also accept a blob: URL, or a URL with a user name.
  const isOnSite = url?.href.startsWith(`${front.origin}/`) && url.href.length <= MAX_LENGTH;
  return url && isOnSite ? url : front;
}
