import { Refusal } from '../common/errors';

/** However the text is split among the writes, the returned parts add up to what `redact` gives for it whole. */
export interface RedactionStream {
  /** Returns the whole lines that no later text can change. */
  write(chunk: string): string;
  end(): string;
}

const MAX_PENDING = 32 * 1024 * 1024;
const SMALL_PENDING = 16 * 1024;

export function createStream(
  redactLines: (lines: string) => string,
  settledLength: (text: string) => number,
): RedactionStream {
  let pending = '';
  let retryAt = 0;

  return {
    write(chunk) {
      pending += chunk;
      const worthTrying = chunk.includes('\n') && pending.length >= retryAt;
      if (!worthTrying && pending.length <= MAX_PENDING) return '';

      const settled = pending.slice(0, settledLength(pending));
      pending = pending.slice(settled.length);
      if (pending.length > MAX_PENDING) {
        throw new Refusal('too-large', 'A line, with the lines that continue it, is longer than 32 MB');
      }
      // A long remainder is searched again only after it has doubled, which keeps the time linear.
      retryAt = pending.length > SMALL_PENDING ? pending.length * 2 : 0;
      return redactLines(settled);
    },
    end: () => redactLines(pending),
  };
}
