import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HIDDEN_OUTPUT, hideSecretOutput, printsSecret } from '../../core/devices/policy';
import { PLATFORMS } from '../../core/platforms';

/** A file holds one model-labelled command a line, for Linux unless it begins with a platform and a colon. */
function commandsIn(file: string) {
  return readFileSync(join(__dirname, 'secret-output', file), 'utf8')
    .trim()
    .split('\n')
    .map((line) => {
      const platform = PLATFORMS.find((name) => line.startsWith(`${name}: `));
      return [platform ?? 'linux', platform ? line.slice(platform.length + 2) : line] as const;
    });
}

test.each(commandsIn('hidden.txt'))('on %s, the output is hidden: %s', (platform, command) => {
  expect(printsSecret(platform, command)).toBe(true);
});

test.each(commandsIn('shown.txt'))('on %s, the output is shown: %s', (platform, command) => {
  expect(printsSecret(platform, command)).toBe(false);
});

test('hidden output still tells whether there was any, and names a usual error', () => {
  const hide = (output: string) => hideSecretOutput('linux', 'cat /run/secrets/db', output);
  expect(hide('lantern\n')).toBe(HIDDEN_OUTPUT);
  expect(hide('')).toBe('');
  expect(hide('cat: lantern: Permission denied\n')).toBe(
    `${HIDDEN_OUTPUT}\n[It reported: Permission denied]`,
  );
});

test('a node of unknown platform, or an invisible character, does not get round it', () => {
  expect(printsSecret(null, 'printenv DB_PASSWORD')).toBe(true);
  expect(printsSecret('linux', 'printenv DB_PASSWORD\r\n')).toBe(true);
});
