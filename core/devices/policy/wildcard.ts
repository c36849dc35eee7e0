/** Matches a sequence in which `*` stands for any run of items. Takes at most pattern × items steps. */
export function matchesSequence(
  pattern: ArrayLike<string>,
  items: ArrayLike<string>,
  same: (expected: string, item: string) => boolean,
): boolean {
  let position = 0;
  let star = -1;
  let resumeAt = 0;
  for (let index = 0; index < items.length; ) {
    const expected = pattern[position];
    if (expected === '*') {
      star = position++;
      resumeAt = index;
    } else if (expected !== undefined && same(expected, items[index] ?? '')) {
      position++;
      index++;
    } else if (star >= 0) {
      position = star + 1;
      index = ++resumeAt;
    } else return false;
  }
  while (pattern[position] === '*') position++;
  return position === pattern.length;
}

/** `*` stands for any characters and `?` for one. */
export function matchesWildcard(pattern: string, text: string): boolean {
  return matchesSequence(pattern, text, (expected, char) => expected === '?' || expected === char);
}

export function words(text: string): string[] {
  return text.split(/\s+/).filter(Boolean);
}

/** Tables list their entries with commas or line breaks between them. */
export function entries(text: string): string[] {
  return text
    .split(/[,\n]/)
    .map((entry) => entry.trim())
    .filter(Boolean);
}

export function matchesAny(patterns: string[], text: string): boolean {
  return patterns.some((pattern) => matchesWildcard(pattern, text));
}
