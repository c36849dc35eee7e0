import { readdir, stat } from 'node:fs/promises';
import { basename, extname, join } from 'node:path';
import { readText } from '../../../../cli/views/input';

const MAX_FILES = 10_000;
const MAX_BYTES = 20 * 1024 * 1024;
const MAX_TITLE_LENGTH = 255;

/** Hidden files, installed packages, and what Word, editors and archivers leave behind. */
const CLUTTER = /^[.#]|^~\$|~$|^(node_modules|__MACOSX)$/;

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

/** Paths below a folder, in order. A link is listed and not followed, as it may lead out of the folder. */
export async function filesBelow(folder: string): Promise<{ path: string; isFile: boolean }[]> {
  const files = [];
  const folders = [''];
  for (const below of folders) {
    for (const entry of await readdir(join(folder, below), { withFileTypes: true })) {
      if (CLUTTER.test(entry.name)) continue;
      const path = below ? `${below}/${entry.name}` : entry.name;
      if (entry.isDirectory()) folders.push(path);
      else files.push({ path, isFile: entry.isFile() });
    }
    if (files.length > MAX_FILES) throw new Error(`${folder} holds more than ${MAX_FILES} files`);
  }
  return files.sort((a, b) => a.path.localeCompare(b.path, 'en'));
}

async function fromHtml(html: string): Promise<string> {
  const { NodeHtmlMarkdown } = await import('node-html-markdown');
  // A backslash before each _ or * would change the commands that a model reads.
  return NodeHtmlMarkdown.translate(
    html,
    { globalEscape: [/(?!)/g, ''], ignore: ['img', 'head'] },
    {
      pre: {
        noEscape: true,
        preserveWhitespace: true,
        surroundingNewlines: 2,
        postprocess: ({ node }) => fenced(node.textContent),
      },
    },
  );
}

/** Wikis put commands in a bare `pre`, whose `#` and line ends Markdown would otherwise act on. */
function fenced(text: string | null): string {
  return `~~~~\n${text?.replace(/^\n|\n$/g, '')}\n~~~~`;
}

async function textOf(file: string, extension: string): Promise<string> {
  if (extension === '.docx') {
    const { convertToHtml } = await import('mammoth');
    return fromHtml((await convertToHtml({ path: file })).value);
  }
  const text = await readText(file);
  return HTML.includes(extension) ? fromHtml(text) : text;
}

/** The title in its front matter, or the heading that it begins with. */
async function titleIn(markdown: string): Promise<string | undefined> {
  const [whole = '', frontMatter = ''] = /^---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)/s.exec(markdown) ?? [];
  const { parseDocument } = await import('yaml');
  const title = parseDocument(frontMatter, { schema: 'failsafe' }).get('title');
  if (typeof title === 'string') return title;
  const [first = '', second = ''] = markdown.slice(whole.length).trimStart().split('\n', 2);
  if (/^=+$/.test(second.trim())) return first;
  return /^#{1,6}\s(.*)/.exec(first)?.[1]?.trim().replace(/ #+$/, '');
}

export async function readDocumentFile(file: string): Promise<FileContent> {
  if ((await stat(file)).size > MAX_BYTES) throw new Error(`${file} is larger than 20 MiB`);
  return readFileContent(await textOf(file, extname(file).toLowerCase()), file);
}

export async function readFileContent(whole: string, file: string): Promise<FileContent> {
  const extension = extname(file).toLowerCase();
  const text = whole.replace(/^\s*\n/, '').trimEnd();
  const format = [...MARKDOWN, ...HTML, '.docx'].includes(extension) ? 'markdown' : 'text';
  const title = (format === 'markdown' && (await titleIn(text))?.trim()) || basename(file, extname(file));
  return { title: title.slice(0, MAX_TITLE_LENGTH), text, format };
}
