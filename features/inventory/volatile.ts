import { allDefinitions } from '../../core/platforms';

const VOLATILE = allDefinitions().flatMap((platform) => platform.volatile ?? []);
const COMMON_LINES = [...new Set(VOLATILE.flatMap(({ header, lines }) => (header ? [] : lines)))];
const IN_CONTEXT = VOLATILE.flatMap(({ inContext }) => inContext ?? []);

/** A configuration without the times and status lines that a device adds, so that two readings can be compared. */
export function withoutTimestamps(text: string): string {
  const volatile = VOLATILE.find(({ header }) => header?.test(text))?.lines ?? COMMON_LINES;
  return IN_CONTEXT.reduce((rest, pattern) => rest.replace(pattern, ''), text)
    .split('\n')
    .filter((line) => !volatile.some((pattern) => pattern.test(line)))
    .join('\n')
    .trim();
}
