import { withinCpuLimit } from '../../core/common/cpu-limit';
import { isMarkdownWithinLimits } from '../../core/common/markdown';
import { Pattern } from '../../core/common/pattern';
import { classify } from '../../core/devices/policy';
import { createRedactor } from '../../core/redact';
import { check, evaluateCheck } from '../../features/changes/checks';
import { Remarks } from '../../features/import/inventory';
import { readInventory } from '../../features/import/read';
import { pickNumber } from '../../features/metrics/sources';

jest.mock('../../core/common/cpu-limit', () => ({
  withinCpuLimit: jest.fn(jest.requireActual('../../core/common/cpu-limit').withinCpuLimit),
}));

// Unchecked, each of these takes RE2 minutes.
const MANY_STATES = `${'(?:a?){1000}'.repeat(20)}\\bx`;
const QUADRATIC = 'a*b|a';
const OUTPUT = 'a'.repeat(250_000);

test('a check whose pattern takes too long fails, also where it expects to find nothing', () => {
  const given = check.parse({ command: 'show a', expect: 'not-contains', value: 'x', extract: QUADRATIC });
  expect(evaluateCheck(given, { ok: true, text: OUTPUT })).toMatchObject({
    passed: false,
    reason: expect.stringContaining('takes too long'),
  });
});

test("a metric's pattern is stopped", () => {
  expect(() => pickNumber(`${OUTPUT}x`, MANY_STATES)).toThrow('takes too long');
});

test('a search gets 10 s however long the text, and here a hundredth of that', () => {
  const limited = jest.mocked(withinCpuLimit);
  const real = limited.getMockImplementation()!;
  limited.mockImplementationOnce((limitMs, work) => real(limitMs / 100, work));
  const text = 'x'.padStart(11_000_000, 'a');
  expect(new Pattern(MANY_STATES).searchIn(text, (re2) => re2.matcher(text).find())).toBeUndefined();
  expect(limited).toHaveBeenLastCalledWith(10_000, expect.anything());
});

test('text that a redaction pattern cannot search in time is hidden whole, and the pattern still works', () => {
  const { redact } = createRedactor({ key: Buffer.alloc(32), patterns: [`${QUADRATIC}|PIN-\\d+`] });
  expect(redact(`${OUTPUT}\nPIN-1234 up`)).not.toMatch(/aaaa|1234|up/);
  expect(redact('PIN-1234 up')).toMatch(/^(?!.*1234).* up$/);
});

test('an OpenSSH config whose wildcards would take minutes to apply is refused', () => {
  const wildcards = `Host *${'a'.repeat(200)}b\n`.repeat(900);
  const text = `Host ${'a'.repeat(19_000)}\n${wildcards}`;
  expect(() => readInventory(text, 'ssh-config', new Remarks())).toThrow('line 1: too many wildcards');
});

test('a command whose braces multiply is blocked, not expanded', () => {
  expect(classify('linux', `echo ${'{a,b}{a,b}{a,b}{a,b}{a,b}{a,b} '.repeat(900)}`)).toMatchObject({
    class: 'dangerous',
    reason: expect.stringContaining('more than 20000 words'),
  });
});

test.each([
  ['a long table', `| Port | Peer |\n|---|---|\n${'| `ge-0/0/1` | **core_sw_1** 10.0.0.1 |\n'.repeat(200)}`],
  [
    'a long runbook',
    '## Step\n\n1. Run `ls`, and see [the wiki](https://a.test).\n   - *Wait*\n\n'.repeat(1000),
  ],
  ['a configuration', `\`\`\`\n${'set policy_options prefix_list a 10.0.0.0/8\n'.repeat(3000)}\`\`\``],
])('%s is still formatted', (_, markdown) => {
  expect(isMarkdownWithinLimits(markdown)).toBe(true);
});
