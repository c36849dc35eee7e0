import { createHmac } from 'node:crypto';

const PLACEHOLDER = /\[secret:[0-9a-f]{8}\]/g;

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

/** Covers placeholders, keeping every offset, so that `[secret:…]` is not itself read as a setting. */
export function coverPlaceholders(text: string): string {
  return text.replace(PLACEHOLDER, (placeholder) => COVER.repeat(placeholder.length));
}

export function replacePlaceholders(text: string, replacement: (placeholder: string) => string): string {
  return text.replace(PLACEHOLDER, replacement);
}
