export const MAX_LENGTH = 32_768;
const MAX_NESTING = 16;
/** Simple commands in one line, counting each turn of a loop over listed values. */
export const MAX_COMMANDS = 2_000;

/** Words in one line after expansion. A long word counts as several. */
export const MAX_WORDS = 20_000;
/** Names that are followed from `find` or `echo` into the command that they feed. Further ones are unknown. */
export const MAX_ITEMS = 32;

/**
 * A command that is too large to inspect may hide anything, so it is blocked instead of being sent for
 * approval.
 */
export class OverLimit extends Error {}

export function checkNesting(depth: number): void {
  if (depth > MAX_NESTING) throw new OverLimit(`is nested more than ${MAX_NESTING} levels deep`);
}
