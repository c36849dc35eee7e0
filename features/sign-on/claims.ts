import { principalName } from '../../core/access/principals';

export type Claims = Record<string, unknown>;

/** Who the provider says that somebody is. */
export interface Person {
  issuer: string;
  subject: string;
  claims: Claims;
  /** Given at a login, if the provider allows offline access. */
  refreshToken?: string;
}

/** Leaves room for a number behind it. */
const MAX_NAME_LENGTH = 90;

/** A claim's whole name goes first, since some providers name their claims with a URL, dots and all. */
export function claimAt(claims: Claims, path: string): unknown {
  if (Object.hasOwn(claims, path)) return claims[path];
  return path
    .split('.')
    .reduce<unknown>(
      (within, name) => (isObject(within) && Object.hasOwn(within, name) ? within[name] : undefined),
      claims,
    );
}

function isObject(value: unknown): value is Claims {
  return typeof value === 'object' && value !== null;
}

/** Some providers send a single group bare, not in a list. */
export function groupsIn(claims: Claims, path: string): string[] {
  return [claimAt(claims, path)].flat().filter((value) => typeof value === 'string');
}

/** The nearest thing to the person's name that a user may be called. It identifies nobody. */
export function nameFor({ preferred_username, email, name }: Claims): string {
  const candidates = [preferred_username, email, name]
    .filter((value) => typeof value === 'string')
    .map((value) =>
      value
        .normalize('NFKD')
        .replace(/\p{M}/gu, '')
        .replace(/[^\w.@+-]+/g, '-')
        .replace(/^[_.@+-]+/, '')
        .slice(0, MAX_NAME_LENGTH),
    );
  return candidates.find((candidate) => principalName.safeParse(candidate).success) ?? 'user';
}
