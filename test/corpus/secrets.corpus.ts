import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createRedactor } from '../../core/redact';

const redactor = createRedactor({ key: Buffer.alloc(32) });
const samples = readFileSync(join(process.env.NOCTURNE_CORPUS!, 'secrets.jsonl'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

describe.each(['with', 'without'])('%s the platform', (mode) => {
  const results = samples.map((sample) => ({
    ...sample,
    redacted: redactor.redact(sample.text, mode === 'with' ? sample.platform : undefined),
  }));

  test('at least 99% of secrets are removed', () => {
    const total = results.flatMap(({ secrets }) => secrets).length;
    const left = results.flatMap(({ secrets, redacted }) =>
      secrets.filter((secret) => redacted.includes(secret)),
    );
    console.info(`${total - left.length} of ${total} secrets removed ${mode} the platform`, left);
    expect(left.length / total).toBeLessThanOrEqual(0.01);
  });

  test('every string to keep is intact', () => {
    expect(results.flatMap(({ keep, redacted }) => keep.filter((kept) => !redacted.includes(kept)))).toEqual(
      [],
    );
  });
});
