export type RefusalKind =
  'invalid' | 'unauthenticated' | 'forbidden' | 'not-found' | 'conflict' | 'too-large' | 'unavailable';

/** An expected error, whose message is written for the person or model that asked. Retrying does not help. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    readonly kind: RefusalKind,
    reason: string,
  ) {
    super(reason);
  }
}

/** What the caller may not see is reported the same way as what does not exist. */
export function requireFound<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Refusal('not-found', `${what} was not found`);
  return value;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
