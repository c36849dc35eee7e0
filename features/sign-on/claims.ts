import { principalName } from '../../core/access/principals';

export type Claims = Record<string, unknown>;

/** A person as the identity provider describes them. */
export interface Person {
  issuer: string;
  subject: string;
  claims: Claims;
  /** Given at a login, if the provider allows offline access. */
  refreshToken?: string;
}

/** Leaves room to add a number to the name. */
const MAX_NAME_LENGTH = 90;

/** Tries the whole path as a claim name first, because some providers name claims with URLs that contain dots. */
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

/** Some providers send a single group as a string, not as a list. */
export function groupsIn(claims: Claims, path: string): string[] {
  return [claimAt(claims, path)].flat().filter((value) => typeof value === 'string');
}

/** A valid user name that is close to the person's name. It is never used to identify them. */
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
