export type Params = Record<string, string | number | boolean | null | undefined>;

/** A refusal with the API's reason. The status is 0 when the server was not reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    reason: string,
  ) {
    super(reason);
  }

  /** Whether asking again might succeed. */
  get passing(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

export function isLoggedOut(error: unknown): boolean {
  return error instanceof ApiError && error.status === 401;
}

export function withParams(path: string, params: Params = {}): string {
  const given = Object.entries(params).filter(([, value]) => (value ?? '') !== '');
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `${path}?${query}` : path;
}

/** `fetch` that throws an ApiError for anything but success. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const response = await fetch(path, init).catch((error: unknown) => {
    throw init.signal?.aborted ? error : new ApiError(0, 'Nocturne cannot be reached');
  });
  if (response.ok) return response;
  // A proxy in front of the API may answer with a page of its own.
  const body: { reason?: string } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, body.reason ?? `The server answered ${response.status}`);
}

async function exchange<Reply>(path: string, init: RequestInit): Promise<Reply> {
  const text = await (await request(path, init)).text();
  return (text ? JSON.parse(text) : undefined) as Reply;
}

/** The last change, if it got no answer. Pressing the button again sends the same key, so it is not made twice. */
let unanswered: { sent: string; key: string } | undefined;

async function change<Reply>(method: string, path: string, body: string): Promise<Reply> {
  const sent = `${method} ${path} ${body}`;
  // Over plain HTTP, browsers have no randomUUID.
  const key =
    unanswered?.sent === sent ? unanswered.key : crypto.getRandomValues(new Uint32Array(4)).join('-');
  unanswered = undefined;
  const headers = { 'Content-Type': 'application/json', 'Idempotency-Key': key };
  try {
    return await exchange<Reply>(path, { method, headers, body });
  } catch (error) {
    if (!(error instanceof ApiError) || error.passing) unanswered = { sent, key };
    throw error;
  }
}

function sender(method: string) {
  return <Reply = void>(path: string, body: object = {}): Promise<Reply> =>
    change(method, path, JSON.stringify(body));
}

export const api = {
  get: <Reply>(path: string, params?: Params, signal?: AbortSignal): Promise<Reply> =>
    exchange(withParams(path, params), { signal }),
  post: sender('POST'),
  put: sender('PUT'),
  patch: sender('PATCH'),
  delete: <Reply = void>(path: string, params?: Params): Promise<Reply> =>
    exchange(withParams(path, params), { method: 'DELETE' }),
};
