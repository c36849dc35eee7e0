import { z } from 'zod';
import { Pattern, patternError } from '../../core/common/pattern';
import { id } from '../../core/common/schemas';
import { shorten } from '../../core/common/text';
import { objectRef } from '../../core/estate/objects';
import { withoutTimestamps } from '../inventory';

const OUTPUT_KEPT = 2000;
const TOO_SLOW = 'The pattern takes too long on this output. Simplify it, or filter the output';
const NUMBER = /^-?\d+(?:\.\d+)?(?:e[+-]?\d{1,2})?$/i;

/** For each expectation: the type of its `value`, and the words that describe it to users. */
const EXPECTATIONS = {
  succeeds: { takes: 'nothing', reads: 'succeeds' },
  contains: { takes: 'text', reads: 'contains' },
  'not-contains': { takes: 'text', reads: 'does not contain' },
  equals: { takes: 'text', reads: 'equals' },
  matches: { takes: 'pattern', reads: 'matches' },
  'not-matches': { takes: 'pattern', reads: 'does not match' },
  'at-least': { takes: 'number', reads: 'is at least' },
  'at-most': { takes: 'number', reads: 'is at most' },
  unchanged: { takes: 'nothing', reads: 'is the same as before the change' },
  'within-percent': { takes: 'number', reads: 'differs from before the change by a percentage of at most' },
} as const;
export type Expectation = keyof typeof EXPECTATIONS;

export const check = z
  .strictObject({
    node: objectRef.optional().describe('Where it runs. By default on each node that is changed'),
    command: z.string().trim().min(1).max(1000).describe('A read-only command'),
    expect: z
      .enum(Object.keys(EXPECTATIONS) as Expectation[])
      .describe('`unchanged` and `within-percent` compare with the output before the change'),
    value: z
      .union([z.string().min(1).max(1000), z.number()])
      .optional()
      .describe('Text, an RE2 pattern or a number'),
    extract: z
      .string()
      .min(1)
      .max(1000)
      .optional()
      .describe('RE2. Only its matches, or their first groups, are checked'),
  })
  .superRefine(({ expect, value, extract }, context) => {
    const faults = { value: valueError(expect, value), extract: extract && patternError(extract) };
    for (const [field, message] of Object.entries(faults)) {
      if (message) context.addIssue({ code: 'custom', path: [field], message });
    }
  });
export type Check = z.output<typeof check>;

export const checkResult = z.object({
  check: z.string(),
  nodeId: id.optional().describe('Set if it ran on a node that is not changed'),
  passed: z.boolean(),
  reason: z.string().optional().describe('Why it failed, where the output does not show that'),
  output: z.string(),
});
export type CheckResult = z.output<typeof checkResult>;

function valueError(expect: Expectation, value: Check['value']): string | undefined {
  const { takes } = EXPECTATIONS[expect];
  if (takes === 'nothing') return value === undefined ? undefined : `"${expect}" takes no value`;
  if (value === undefined) return `"${expect}" needs a value`;
  if (takes === 'number' && !NUMBER.test(String(value))) return `"${expect}" needs a number`;
  return takes === 'pattern' ? patternError(String(value)) : undefined;
}

export function comparesWithBefore({ expect }: Check): boolean {
  return expect === 'unchanged' || expect === 'within-percent';
}

/** What a check's command printed. */
export interface CheckOutput {
  ok: boolean;
  text: string;
  /** Standard output alone. It is read only from a Linux command that exited with an error or mentions one. */
  stdout?: string;
}

/** A pipeline exits with 0 even if its first command was not allowed to read. */
export const DENIED = /permission denied|operation not permitted/i;

const EXPECTS_PRESENCE: Expectation[] = ['contains', 'equals', 'matches', 'at-least', 'at-most'];

export function describeCheck({ command, expect, value, extract }: Check, nodeName?: string): string {
  const { takes, reads } = EXPECTATIONS[expect];
  const shown = { nothing: '', text: ` "${value}"`, pattern: ` /${value}/`, number: ` ${value}` }[takes];
  return `${nodeName ? `On ${nodeName}: ` : ''}${command} → ${extract ? `/${extract}/ in it ` : ''}${reads}${shown}`;
}

export function evaluateCheck(given: Check, output: CheckOutput, before?: string): CheckResult {
  const verdict = verdictOn(given, output, before);
  return {
    check: describeCheck(given),
    passed: verdict === true,
    reason: typeof verdict === 'string' ? verdict : undefined,
    output: shorten(output.text, OUTPUT_KEPT),
  };
}

/**
 * A command that failed may have left out anything, so it cannot show that something is absent or unchanged.
 * What it did print still counts: `systemctl is-active` prints "inactive" and exits with 3.
 */
function verdictOn(given: Check, { ok, text, stdout }: CheckOutput, before?: string): boolean | string {
  const wasDenied = stdout !== undefined && DENIED.test(text) && !DENIED.test(stdout);
  if (ok && (!wasDenied || given.expect === 'succeeds')) return testExpectation(given, text, before);
  if (stdout?.trim() && EXPECTS_PRESENCE.includes(given.expect)) return testExpectation(given, stdout);
  return wasDenied ? 'The command was not allowed to read' : 'The command failed';
}

/** Returns whether the expectation is met, or a text that explains why it is not. */
function testExpectation({ expect, value, extract }: Check, output: string, before = ''): boolean | string {
  const parts = partsOf(output, extract);
  const earlier = partsOf(before, extract);
  if (!parts || !earlier) return TOO_SLOW;
  if (parts.length === 0) return 'Nothing in the output matches `extract`';
  const text = parts.join('\n');
  const wanted = String(value);

  switch (expect) {
    case 'succeeds':
      return true;
    case 'contains':
      return text.includes(wanted);
    case 'not-contains':
      return !text.includes(wanted);
    case 'equals':
      return text === wanted;
    case 'matches':
    case 'not-matches': {
      const matches = new Pattern(wanted).searchIn(text, (pattern) => pattern.test(text));
      return matches === undefined ? TOO_SLOW : matches === (expect === 'matches');
    }
    case 'unchanged':
      return withoutTimestamps(text) === withoutTimestamps(earlier.join('\n')) || wasBefore(earlier);
    default:
      return compareNumbers(expect, Number(value), parts, earlier);
  }
}

/** Every number must meet the bound. */
function compareNumbers(
  expect: Expectation,
  bound: number,
  parts: string[],
  earlier: string[],
): boolean | string {
  const notANumber = parts.find((part) => !NUMBER.test(part));
  if (notANumber !== undefined) return `"${shorten(notANumber, 40)}" is not a number`;
  const numbers = parts.map(Number);
  if (expect === 'at-least') return numbers.every((number) => number >= bound);
  if (expect === 'at-most') return numbers.every((number) => number <= bound);

  const isClose = (number: number, index: number): boolean => {
    const was = Number(earlier[index]);
    return Math.abs(number - was) * 100 <= Math.abs(was) * bound;
  };
  return (numbers.length === earlier.length && numbers.every(isClose)) || wasBefore(earlier);
}

function wasBefore(parts: string[]): string {
  return `Before the change: ${shorten(parts.join('\n'), 500)}`;
}

function partsOf(output: string, extract?: string): string[] | undefined {
  if (extract === undefined) return [output.trim()];
  return new Pattern(extract).searchIn(output, (pattern) => {
    const matcher = pattern.matcher(output);
    const parts: string[] = [];
    while (matcher.find()) parts.push((matcher.group(Math.min(1, pattern.groupCount())) ?? '').trim());
    return parts;
  });
}
