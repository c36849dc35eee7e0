import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import { renderMarkdown, startOfLastBlock } from '../../../engine/chats/commands/terminal/markdown';

const render = (markdown: string, width = 40) => stripVTControlCharacters(renderMarkdown(markdown, width));
const TABLE = '| Process | CPU % |\n|---|--:|\n| java | 45 |\n| a-very-long-process-name | 2 |';

test.each([
  ['nested lists', '1. a\n   - **b**\n2. c', '1. a\n   • b\n2. c'],
  ['a link, with where it leads', '[docs](http://example.test/x)', 'docs (http://example.test/x)'],
  [
    'what only looks like markup',
    'a <node> & ~/x ~/y \\\\srv `a<b` &#27;',
    'a <node> & ~/x ~/y \\\\srv a<b &#27;',
  ],
  ['code, unwrapped', `\`\`\`sh\n${'x '.repeat(30)}y\n\`\`\``, `  ${'x '.repeat(30)}y`],
  ['a link definition', '[edit]: interfaces', '[edit]: interfaces'],
])('renders %s', (_, markdown, expected) => {
  expect(render(markdown)).toBe(expected);
});

test('a table is aligned, or becomes records where it does not fit', () => {
  expect(render(TABLE).split('\n')[2]).toBe('java                         45');
  expect(render(TABLE, 28)).toMatch(/^Process: java\nCPU %: 45\n\n/);
});

test('a reply reads the same however it is cut up on its way', () => {
  const block = fc.constantFrom(
    '# Title',
    'Some *words*\nand more',
    '- a\n\n- b',
    '```\nx\n\n# y\n```',
    TABLE,
    '> q',
  );
  fc.assert(
    fc.property(
      fc.array(block, { minLength: 1, maxLength: 6 }),
      fc.integer({ min: 1, max: 20 }),
      (blocks, step) => {
        const whole = blocks.join('\n\n');
        const pieces: string[] = [];
        let done = 0;
        for (let end = step; end < whole.length; end += step) {
          const cut = done + startOfLastBlock(whole.slice(done, end));
          if (cut > done) pieces.push(whole.slice(done, cut));
          done = cut;
        }
        expect([...pieces, whole.slice(done)].map((piece) => render(piece)).join('\n\n')).toBe(render(whole));
      },
    ),
    { seed: 1, numRuns: 50 },
  );
});

test.each([
  ['brackets', '[a]('.repeat(3900)],
  ['nesting', '>'.repeat(15_000)],
])('text with too much %s to parse is shown as it is', (_, text) => {
  expect(renderMarkdown(text, 80)).toBe(text);
});
