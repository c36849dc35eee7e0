export const MAX_LENGTH = 32_768;
export const MAX_NESTING = 16;
/** Simple commands in one line, counting each turn of a loop over listed values. */
export const MAX_COMMANDS = 2_000;

/** What is too large to inspect may hide anything, so it is blocked rather than put to an approver. */
export class OverLimit extends Error {}

export function checkNesting(depth: number): void {
  if (depth > MAX_NESTING) throw new OverLimit(`is nested more than ${MAX_NESTING} levels deep`);
}
