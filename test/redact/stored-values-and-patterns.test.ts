import { containsPlaceholder, createRedactor, redactionPattern } from '../../core/redact';
import { blanked, key, redactor } from './cases';

const hiding = (secrets, text) => blanked(createRedactor({ key, secrets }).redact(text));

describe('placeholders', () => {
  test('are equal for equal secrets under one key only', () => {
    const [first, second, third] = redactor.redact('password=elm token=elm secret=oak').match(/\[.*?\]/g)!;
    expect(first).toBe(second);
    expect(first).not.toBe(third);
    expect(createRedactor({ key: Buffer.from('other') }).redact('password=elm')).not.toContain(first);
  });

  test('are recognised in a command', () => {
    expect(containsPlaceholder(redactor.redact('enable password lantern'))).toBe(true);
    expect(containsPlaceholder('grep "[secret]" notes')).toBe(false);
  });

  test('leave JSON valid where the secret was a number', () => {
    expect(JSON.parse(blanked(redactor.redact('{"password": 204816}')))).toEqual({ password: '█' });
  });
});

describe('stored values', () => {
  test.each([
    ['bare', 'said p@ss "w/rd" twice', 'said █ twice'],
    ['wrapped', 'p@s\r\ns "w/\\\n    rd"!', '█!'],
    ['in a URL', '?q=p%40ss%20%22w%2Frd%22&a', '?q=█&a'],
    ['in JSON', '["p@ss \\"w/rd\\""]', '["█"]'],
    ['wrapped in JSON', '["p@s\\r\\ns \\"w/rd\\""]', '["█"]'],
    ['in base64', 'got cEBzcyAidy9yZCI=', 'got █'],
  ])('are found %s', (_how, text, result) => {
    expect(hiding(['p@ss "w/rd"'], text)).toBe(result);
  });

  test('with backslashes are found', () => {
    expect(hiding(['Moss\\n41x', 'Fern-41\\'], 'a Moss\\n41x b Fern-41\\\n')).not.toMatch(/Moss|Fern/);
  });

  test('that are everyday words are hidden only where a secret stands', () => {
    expect(
      hiding(['admin', 'public', '1', ''], 'admin down, 1 public key\nusername admin password admin'),
    ).toBe('admin down, 1 public key\nusername admin password █');
  });

  test('that are short count as whole words', () => {
    expect(hiding(['ab12'], 'ab12 00ab12ff')).toBe('█ 00ab12ff');
  });

  test('that are keys are found line by line', () => {
    const stored =
      '-----BEGIN PRIVATE KEY-----\nc2FtcGxlIHZhbHVl\nIG9ubHksIG5vdCBh\n-----END PRIVATE KEY-----';
    expect(hiding([stored], 'line 3: IG9ubHksIG5vdCBh')).toBe('line 3: █');
  });

  test('are found among thousands, and overlapping ones leave nothing', () => {
    const many = Array.from({ length: 5000 }, (_, index) => `site-${index}-Moss`);
    expect(hiding([...many, 'Moss-and-fern'], 'site-4999-Moss-and-fern site-5000-Moss')).toBe(
      '█ site-5000-Moss',
    );
  });
});

describe("users' patterns", () => {
  const matching = (pattern, text) => blanked(createRedactor({ key, patterns: [pattern] }).redact(text));

  test('hide the match, or only its groups', () => {
    expect(matching('ACME-\\d+', '🙂 ACME-1 ACME-22')).toBe('🙂 █ █');
    expect(matching('(?i)^door code (\\d+)$', 'x\r\nDoor code 4711\r\n')).toBe('x\r\nDoor code █\r\n');
  });

  test('finish where a backtracking engine would not', () => {
    const text = `${'a'.repeat(5000)}!`;
    expect(matching('^(a+)+$', text)).toBe(text);
  });

  test.each([
    ['(', 'Not an RE2 pattern'],
    ['(a)\\1', 'Not an RE2 pattern'],
    ['a*', 'empty text'],
  ])('%s is refused', (pattern, reason) => {
    expect(redactionPattern.safeParse(pattern).error?.issues[0].message).toContain(reason);
  });
});
