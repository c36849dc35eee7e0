/** A refusal, with the API's reason. The status is 0 when the server was not reached. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    reason: string,
  ) {
    super(reason);
  }

  /** Whether the same request might succeed later. */
  get isTransient(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

/** The API's reason for a refusal. There is none when a proxy in front of the API answered with its own page. */
export async function reasonOf(response: Response): Promise<string | undefined> {
  const body: unknown = await response.json().catch(() => undefined);
  const reason = body && typeof body === 'object' && 'reason' in body && body.reason;
  return typeof reason === 'string' ? reason : undefined;
}
