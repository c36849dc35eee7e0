import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { allDefinitions, PLATFORMS } from '../../core/platforms';

test('the list of platforms matches the folders, and each folder exports its definition', () => {
  const folders = readdirSync(join(__dirname, '../../core/platforms'), { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !['shared', 'types'].includes(entry.name))
    .map((entry) => entry.name);
  expect(folders.sort()).toEqual([...PLATFORMS].sort());
  expect(allDefinitions()).not.toContain(undefined);
});
