import type { Platform } from '../platforms';
import { createFinder } from './finder';
import { COVER, coverPlaceholders, placeholderFor } from './placeholder';
import { merge, type Span } from './spans';
import { indexStoredValues } from './stored-values';
import { createStream, type RedactionStream } from './stream';
import { compileUserPatterns } from './user-patterns';
import { lastSafeBreak } from './wraps';

export interface RedactorOptions {
  /** The key from which placeholders are derived. With one key, equal secrets get equal placeholders. */
  key: Buffer;
  /** The values of stored credentials. */
  secrets?: string[];
  /** Users' own patterns, each valid by `redactionPattern`. */
  patterns?: string[];
}

export interface Concealed {
  text: string;
  /** The text that each placeholder took the place of. */
  secrets: Map<string, string>;
}

export interface Redactor {
  conceal(text: string, platform?: Platform): Concealed;
  redact(text: string, platform?: Platform): string;
  stream(platform?: Platform): RedactionStream;
}

export function createRedactor({ key, secrets = [], patterns = [] }: RedactorOptions): Redactor {
  const stored = indexStoredValues(secrets);
  const findUserPatterns = compileUserPatterns(patterns);

  /** The function returned takes the parts of one text in order. */
  function begin(platform?: Platform, replaced?: Concealed['secrets']): (lines: string) => string {
    const findBuiltIn = createFinder(platform !== undefined && platform !== 'linux');
    return (lines) => {
      const text = coverPlaceholders(lines);
      const spans = [findBuiltIn, findUserPatterns, stored.find].flatMap((find) => find(text));
      const fresh = spans.filter(({ start, end }) => !text.slice(start, end).includes(COVER));
      return replace(lines, merge(fresh), key, replaced);
    };
  }

  function settledLength(text: string): number {
    let cut = lastSafeBreak(text, Math.max(0, text.length - stored.reach));
    for (const span of merge(stored.find(text)).reverse()) {
      if (span.start < cut && cut < span.end) cut = lastSafeBreak(text, span.start);
    }
    return cut;
  }

  return {
    conceal(text, platform) {
      const replaced = new Map<string, string>();
      return { text: begin(platform, replaced)(text), secrets: replaced };
    },
    redact: (text, platform) => begin(platform)(text),
    stream: (platform) => createStream(begin(platform), settledLength),
  };
}

function replace(text: string, spans: Span[], key: Buffer, replaced?: Concealed['secrets']): string {
  let result = '';
  let position = 0;
  for (const { start, end, value } of spans) {
    const secret = value ?? text.slice(start, end);
    const placeholder = placeholderFor(key, secret);
    const isJsonNumber = /^\d+$/.test(secret) && /": ?$/.test(text.slice(Math.max(0, start - 3), start));
    result += text.slice(position, start) + (isJsonNumber ? `"${placeholder}"` : placeholder);
    replaced?.set(placeholder, text.slice(start, end));
    position = end;
  }
  return result + text.slice(position);
}
