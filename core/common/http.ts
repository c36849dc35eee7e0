const MAX_RETRY_AFTER_MS = 3_600_000;

export function isRedirect(status: number): boolean {
  return [301, 302, 303, 307, 308].includes(status);
}

/** What follows the word `Basic` in an Authorization header. */
export function basicToken(username: string, password: string): string {
  return Buffer.from(`${username}:${password}`).toString('base64');
}

/** In milliseconds. */
export function retryAfterOf(headers: Record<string, string | string[] | undefined>): number | undefined {
  const after = String(headers['retry-after'] ?? '');
  const candidates = [
    Number(headers['retry-after-ms'] || Number.NaN),
    Number(after || Number.NaN) * 1000,
    Date.parse(after) - Date.now(),
  ];
  const delay = candidates.find(Number.isFinite);
  return delay && delay > 0 ? Math.min(Math.ceil(delay), MAX_RETRY_AFTER_MS) : undefined;
}
