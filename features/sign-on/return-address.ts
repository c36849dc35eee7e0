const MAX_LENGTH = 1000;

/** Where a login ends: `wanted` if that is on this site, else its front page. */
export function returnAddress(home: string, wanted: unknown): URL {
  const front = new URL(home);
  const url = typeof wanted === 'string' ? URL.parse(wanted, home) : null;
  // The origin alone would also pass a blob: address, or one with a user name.
  const isOnSite = url?.href.startsWith(`${front.origin}/`) && url.href.length <= MAX_LENGTH;
  return url && isOnSite ? url : front;
}
