import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CODE_NOTES, HAND_WRITTEN, PAGES } from './manual';

/** As GitHub makes them. */
const anchorOf = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\d _-]/gu, '')
    .replaceAll(' ', '-');

const referenceOf = (name: string) => readFileSync(`docs/reference/${name}.md`, 'utf8');

/** The matches in hand-written pages that `exists` does not know, each with its page. */
function unknown(pattern: RegExp, exists: (found: string) => boolean) {
  const mentions = [...HAND_WRITTEN, ...CODE_NOTES].flatMap(({ file, text }) =>
    (text.match(pattern) ?? []).map((found) => ({ file, found })),
  );
  expect(mentions).not.toEqual([]);
  return mentions.filter(({ found }) => !exists(found)).map(({ file, found }) => `${file}: ${found}`);
}

test('every link leads to a file, and to a heading in it', () => {
  const pages = [...PAGES, ...CODE_NOTES];
  const broken = pages.flatMap(({ file, all }) =>
    [...all('link'), ...all('image')]
      .filter(({ href }) => !/^\w+:/.test(href))
      .filter(({ href }) => {
        const [path, anchor] = href.split('#');
        const target = path ? join(dirname(file), path) : file;
        const headings = pages.find((page) => page.file === target)?.all('heading') ?? [];
        return anchor ? !headings.some(({ text }) => anchorOf(text) === anchor) : !existsSync(target);
      })
      .map(({ href }) => `${file}: ${href}`),
  );
  expect(broken).toEqual([]);
});

test("the README's table has every page", () => {
  const table = PAGES[0]!.text.split('## Manual')[1];
  const missing = PAGES.slice(1).filter(({ file }) => !table!.includes(`(${file})`));
  expect(missing.map(({ file }) => file)).toEqual([]);
});

test('the manual stays short', () => {
  expect(HAND_WRITTEN.length).toBeLessThanOrEqual(30);
  expect(HAND_WRITTEN.flatMap(({ text }) => text.split(/\s+/)).length).toBeLessThan(35_000);
});

test('the routes that pages name exist', () => {
  const routes = referenceOf('routes')
    .match(/(?<=^\| `)[A-Z]+ [^`]+/gm)!
    .map((route) => new RegExp(`^${route.replace(/:\w+/g, '[^/]+')}$`));
  const mention = /\b(GET|POST|PUT|PATCH|DELETE) +\/v1\/[\w/:.-]*\w/g;
  const exists = (found: string) => routes.some((route) => route.test(found.replace(/ +/, ' ')));
  expect(unknown(mention, exists)).toEqual([]);
});

test('the settings that pages name exist', () => {
  const settings = referenceOf('settings');
  expect(unknown(/`[A-Z][A-Za-z]+\.[A-Z][a-z]\w+`/g, (found) => settings.includes(found))).toEqual([]);
});

test('the source files and npm scripts that pages name exist', () => {
  const { scripts } = require('../../package.json');
  expect(unknown(/(?<=npm run )[\w:-]+/g, (name) => name in scripts)).toEqual([]);
  // The guides make up a feature named census, and write NAME for a new platform or format.
  const path =
    /(?<=`)(api|cli|client|console|core|engine|features|lab|scripts|test|workers|workflows)\/[\w./-]+(?=`)/g;
  expect(unknown(path, (found) => existsSync(found) || /census|NAME/.test(found))).toEqual([]);
});
