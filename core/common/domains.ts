import { parse } from 'tldts';

/** The part of a name that is registered. Null where the suffix is not public, as with .internal or .lan. */
export function registeredDomain(name: string): string | null {
  const { isIcann, domain } = parse(name, { extractHostname: false });
  return isIcann && !isWithinDomain(name, 'home.arpa') ? (domain ?? name) : null;
}

export function isWithinDomain(name: string, domain: string): boolean {
  return `.${name}`.endsWith(`.${domain.toLowerCase()}`);
}

export const DOMAIN = /^[\w-]+(\.[\w-]+)*$/;
