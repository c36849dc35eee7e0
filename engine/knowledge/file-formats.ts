import { basename, dirname, extname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Refusal } from '../../core/common/errors';
import { JobFailed, SideThread } from '../../core/common/side-thread';
import { textOfFile } from '../../core/common/utf8';
import { splitFrontMatter } from '../../core/common/yaml';
import type { Conversion, Converted } from './converter';

const MAX_TITLE_LENGTH = 255;
const MAX_CONVERSION_MS = 20_000;

const MARKDOWN = ['.md', '.markdown', '.mdx'];
const HTML = ['.html', '.htm'];
const PLAIN = ['', '.txt', '.text', '.rst', '.adoc', '.asciidoc', '.org', '.wiki'];

export interface FileContent {
  title: string;
  text: string;
  format: 'markdown' | 'text';
}

export function isDocument(path: string): boolean {
  return [...MARKDOWN, ...HTML, ...PLAIN, '.docx'].includes(extname(path).toLowerCase());
}

const converter = new SideThread<Conversion, Converted>(
  () =>
    new Worker(
      join(dirname(require.resolve('nocturne/package.json')), 'dist/engine/knowledge/converter.js'),
      {
        resourceLimits: { maxOldGenerationSizeMb: 1024 },
      },
    ),
);

/** The libraries take minutes on some broken markup, such as thousands of tags that are never closed. */
async function toMarkdown(conversion: Conversion): Promise<string> {
  const result = await converter.run(conversion, MAX_CONVERSION_MS).catch((error: unknown) => {
    if (!(error instanceof JobFailed)) throw error;
    const cause = error.isOverdue ? 'takes too long to convert' : `cannot be converted (${error.message})`;
    throw new Refusal('too-large', `${conversion.file} ${cause}. Save it as Markdown or text.`);
  });
  if (typeof result === 'string') return result;
  throw new Refusal(result.kind, result.message);
}

/** The title in its front matter, or the heading that it begins with. */
function titleIn(markdown: string): string | undefined {
  const { document, body } = splitFrontMatter(markdown);
  const title = document.get('title');
  if (typeof title === 'string') return title;
  const [first = '', second = ''] = body.split('\n', 2);
  if (/^=+$/.test(second.trim())) return first;
  return /^#{1,6}\s(.*)/.exec(first)?.[1]?.trim().replace(/ #+$/, '');
}

/** The document in a file. The end of the file's name says what kind it is. */
export async function readFileBytes(bytes: Buffer, file: string): Promise<FileContent> {
  const extension = extname(file).toLowerCase();
  if (extension === '.docx') return readFileContent(await toMarkdown({ file, word: bytes }), file);
  const text = textOfFile(file, bytes);
  return readFileContent(HTML.includes(extension) ? await toMarkdown({ file, html: text }) : text, file);
}

export function readFileContent(whole: string, file: string): FileContent {
  const extension = extname(file).toLowerCase();
  const text = whole.replace(/^\s*\n/, '').trimEnd();
  const format = [...MARKDOWN, ...HTML, '.docx'].includes(extension) ? 'markdown' : 'text';
  const title = (format === 'markdown' && titleIn(text)?.trim()) || basename(file, extname(file));
  return { title: title.slice(0, MAX_TITLE_LENGTH), text, format };
}
