import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readSecret, readText } from '../../cli/views/input';

const folder = mkdtempSync(join(tmpdir(), 'nocturne-files-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(content: string | Buffer) {
  writeFileSync(join(folder, 'file'), content);
  return join(folder, 'file');
}

test.each(['a b', '\uFEFFa b\r\n', '\na b\n  \n'])('the secret in %j is read', async (content) => {
  expect(await readSecret(saved(content))).toBe('a b');
});

test.each([
  ['user\nsecret\n', 'must hold one line'],
  ['secret \n', 'ends with a space'],
  [Buffer.from('secret', 'utf16le'), 'not UTF-8'],
])('an unclear secret is refused (%#)', async (content, reason) => {
  await expect(readSecret(saved(content))).rejects.toThrow(reason);
});

test('a prompt reads the same with any line ends', async () => {
  expect(await readText(saved('a\r\nb\rc\n'))).toBe('a\nb\nc');
});
