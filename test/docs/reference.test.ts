import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CLIENT_ROUTES_FILE, clientRoutes } from '../../scripts/client-routes';
import { filesIn, SOURCE_FOLDERS } from '../../scripts/layout';
import { REFERENCE_FOLDER, referencePages } from '../../scripts/reference';

const pages = referencePages();
const source = filesIn(...SOURCE_FOLDERS.filter((folder) => !['bench', 'lab'].includes(folder)))
  .filter((file) => file.endsWith('.ts'))
  .map((file) => readFileSync(file, 'utf8'))
  .join('\n');
const namesIn = (text: string, pattern: RegExp) => [...new Set(text.match(pattern))].sort();

test('docs/reference is what `npm run docs` writes', () => {
  expect(readdirSync(REFERENCE_FOLDER)).toEqual(Object.keys(pages));
  const stale = Object.keys(pages).filter(
    (name) => readFileSync(join(REFERENCE_FOLDER, name), 'utf8') !== pages[name],
  );
  expect(stale).toEqual([]);
});

test('client/routes.ts is what `npm run docs` writes', () => {
  expect(readFileSync(CLIENT_ROUTES_FILE, 'utf8')).toBe(clientRoutes());
});

test('an API with no worker in its process knows every setting', () => {
  const declared = namesIn(source, /(?<=defineSetting(<.*>)?\(\{\s+name: ')[^']+/g);
  expect(declared).toContain('AI.RunRetention');
  expect(declared.filter((name) => !pages['settings.md']!.includes(`\`${name}\``))).toEqual([]);
});

test("the reference lists Nocturne's variables, and no others", () => {
  const variable = /\b(NOCTURNE|NETXMS)_[A-Z_]+/g;
  // These are set on a Linux host, for a write or a timer that runs there.
  const onHosts = ['COMMAND', 'JOB', 'PRELUDE', 'STOP', 'TIMER'].map((name) => `NOCTURNE_${name}`);
  const notForUsers = [...onHosts, 'NOCTURNE_TEST_CHECK_REPLIES'];
  const read = namesIn(source, variable).filter((name) => !notForUsers.includes(name));
  expect(namesIn(pages['configuration.md']!, variable)).toEqual(read);
});
