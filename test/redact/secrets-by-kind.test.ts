import { blanked, cases, expected, redactor, unmarked } from './cases';

test.each(cases)('$platform: $marked', ({ platform, marked }) => {
  const text = unmarked(marked);
  const redacted = redactor.redact(text, platform);

  expect(blanked(redacted)).toBe(expected(marked));
  expect(redactor.redact(text)).toBe(redacted);
  expect(redactor.redact(redacted, platform)).toBe(redacted);
  expect(redactor.redact(text.replaceAll('\n', '\r\n'), platform)).toBe(redacted.replaceAll('\n', '\r\n'));
});

test.each(cases)('as a JSON string, $platform: $marked', ({ marked }) => {
  const json = redactor.redact(JSON.stringify({ output: unmarked(marked) }));
  expect(JSON.parse(json)).toEqual({ output: redactor.redact(unmarked(marked)) });
});
