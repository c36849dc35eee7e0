import { readFileSync } from 'node:fs';
import { marked, type Token } from 'marked';
import { filesIn, SOURCE_FOLDERS } from '../../scripts/layout';

function read(file: string) {
  const text = readFileSync(file, 'utf8');
  const tokens: Token[] = [];
  marked.walkTokens(marked.lexer(text), (token) => void tokens.push(token));
  const all = <Type extends Token['type']>(type: Type) =>
    tokens.filter((token) => token.type === type) as Extract<Token, { type: Type }>[];
  return { file, text, all };
}

const readme = read('README.md');
const linkedPages = readme.all('link').map(({ href }) => href);
const docs = filesIn('docs').filter((file) => file.endsWith('.md'));

/** In the order of the README's table, because later examples use what earlier ones made. */
export const PAGES = [
  readme,
  ...docs.toSorted((a, b) => linkedPages.lastIndexOf(a) - linkedPages.lastIndexOf(b)).map(read),
];
export const HAND_WRITTEN = PAGES.filter(({ file }) => !file.startsWith('docs/reference/'));

/** The details that stand beside the code. */
export const CODE_NOTES = filesIn(...SOURCE_FOLDERS, 'console', 'test')
  .filter((file) => file.endsWith('/README.md'))
  .map(read);
