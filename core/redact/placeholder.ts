import { createHmac } from 'node:crypto';

const PLACEHOLDER = /\[secret:[0-9a-f]{8}\]/g;

/** How a plan names a stored secret. */
export const SECRET_REFERENCE = /\{\{secret:([a-z0-9][a-z0-9_.-]{0,63})\}\}/g;
/** Either kind of text that stands for a secret. */
export const STAND_IN = new RegExp(`${PLACEHOLDER.source}|${SECRET_REFERENCE.source}`, 'g');

/** A private-use character: it reads as part of a value to every pattern, and as a keyword to none. */
export const COVER = '\ue000';

export function keyedHash(key: Buffer, value: string, digits: number): string {
  return createHmac('sha256', key).update(value).digest('hex').slice(0, digits);
}

export function placeholderFor(key: Buffer, secret: string): string {
  return `[secret:${keyedHash(key, secret, 8)}]`;
}

export function containsPlaceholder(text: string): boolean {
  return text.search(PLACEHOLDER) >= 0;
}

/** Covers placeholders and references, keeping every offset, so that `[secret:…]` is not itself read as a setting. */
export function coverPlaceholders(text: string): string {
  return text.replace(STAND_IN, (placeholder) => COVER.repeat(placeholder.length));
}

export function replacePlaceholders(text: string, replacement: (placeholder: string) => string): string {
  return text.replace(PLACEHOLDER, replacement);
}
