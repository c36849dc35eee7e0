import { RE2JS } from 're2js';
import { withinCpuLimit } from './cpu-limit';
import { messageOf } from './errors';

const MAX_PATTERN_LENGTH = 1000;
/** The time limit of a search, for each started million characters. */
const SEARCH_MS = 1000;
const LONGEST_SEARCH_MS = 10_000;
/** A search with fewer steps than this is too fast to need a time limit. */
const FEW_STEPS = 10_000_000;

/** Why a user's or a model's pattern cannot be used, if it cannot. */
export function patternError(source: string): string | undefined {
  if (source.length > MAX_PATTERN_LENGTH)
    return `A pattern may have ${MAX_PATTERN_LENGTH} characters at most`;
  try {
    RE2JS.compile(source);
    return undefined;
  } catch (error) {
    return `Not an RE2 pattern, which has no lookaround or backreference: ${messageOf(error)}`;
  }
}

/**
 * A pattern from a user or a model. RE2 does not backtrack, but `(?:a?){1000}` still takes thousands of steps
 * per character, and finding every match of `a*b|a` takes quadratic time. So searches have a time limit.
 */
export class Pattern {
  private compiled: RE2JS;

  constructor(private readonly source: string) {
    this.compiled = RE2JS.compile(source, RE2JS.MULTILINE);
  }

  /** What `search` finds in the text, or undefined if that takes too long. */
  searchIn<Found>(text: string, search: (compiled: RE2JS) => Found): Found | undefined {
    if (this.compiled.programSize() * text.length ** 2 <= FEW_STEPS) return search(this.compiled);
    let isInterrupted = false;
    const limitMs = Math.min(SEARCH_MS * Math.ceil(text.length / 1e6), LONGEST_SEARCH_MS);
    const found = withinCpuLimit(limitMs, () => {
      if (isInterrupted) this.reset();
      isInterrupted = true;
      const result = search(this.compiled);
      isInterrupted = false;
      return result;
    });
    if (isInterrupted) this.reset();
    return found;
  }

  /** A search that was stopped may have left the library's caches half written. */
  private reset(): void {
    this.compiled = RE2JS.compile(this.source, RE2JS.MULTILINE);
  }
}
