/** No line of a table is longer. Cutting there bounds the time of every pattern. */
const MAX_LINE = 1000;
const NO_VALUE =
  /^(?:-*|n\/a|none|null|unknown|not (?:advertised|specified)|builtin|to be filled by o\.e\.m\.)$/i;

export type TextFields<Name extends string = string> = Partial<Record<Name, string>>;

export function linesOf(text: string): string[] {
  return text.split('\n').map((line) => line.slice(0, MAX_LINE).trimEnd());
}

/** Returns undefined for the texts that devices print when there is no value, such as "N/A". */
export function valueIfKnown(text = ''): string | undefined {
  const value = text.trim().slice(0, 255);
  return NO_VALUE.test(value) ? undefined : value;
}

/** The named groups of each line that matches. */
export function rowsOf(text: string, pattern: RegExp): TextFields[] {
  return linesOf(text).flatMap<TextFields>((line) => pattern.exec(line)?.groups ?? []);
}

/** The stretches of text that each begin at a line which matches. */
export function blocksOf(text: string, start: RegExp): string[] {
  const blocks: string[][] = [];
  for (const line of linesOf(text)) {
    if (start.test(line)) blocks.push([]);
    blocks.at(-1)?.push(line);
  }
  return blocks.map((lines) => lines.join('\n'));
}

/** The first group of every line that matches. */
export function matchedValues(text: string, pattern: RegExp): string[] {
  return linesOf(text).flatMap((line) => valueIfKnown(pattern.exec(line)?.[1]) ?? []);
}

/** For each field, its first value. Of several patterns, the first that finds one counts. */
export function fieldsOf<Name extends string>(
  text: string,
  patterns: Partial<Record<Name, RegExp | RegExp[]>>,
): TextFields<Name> {
  const entries = Object.entries(patterns) as [Name, RegExp | RegExp[]][];
  return Object.fromEntries(
    entries.map(([name, choices]) => [name, [choices].flat().flatMap((one) => matchedValues(text, one))[0]]),
  ) as TextFields<Name>;
}
