/** Matches what any of the patterns matches, in upper or lower case. */
export function anyOf(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map(({ source }) => source).join('|'), 'i');
}

/** The letters of any script. A name in a legacy encoding, such as GBK, arrives as replacement characters. */
export const LETTER = String.raw`\p{L}\p{M}\p{N}\uFFFD_`;
