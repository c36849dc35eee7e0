import { basename, extname } from 'node:path';
import { Readable } from 'node:stream';
import { Refusal } from '../../core/common/errors';
import { textOfFile } from '../../core/common/utf8';

const MAX_TITLE_LENGTH = 255;
/** The YAML library is slow on broken input, and an upload is read by the API's own thread. */
const FRONT_MATTER_READ = 4000;
const MAX_UNPACKED_GROWTH = 16 * 2 ** 20;
const MAX_PACKED_FILES = 5000;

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

/** A Word file is a zip archive, and a small one can unpack to gigabytes. Its headers may lie, so the bytes are counted. */
async function unpacksWithin(bytes: Buffer, room: number): Promise<boolean> {
  const { default: JSZip } = await import('jszip');
  const parts = Object.values((await JSZip.loadAsync(bytes)).files);
  if (parts.length > MAX_PACKED_FILES) return false;
  for (const part of parts) {
    for await (const chunk of new Readable().wrap(part.nodeStream())) {
      room -= chunk.length;
      if (room < 0) return false;
    }
  }
  return true;
}

async function fromWord(file: string, buffer: Buffer): Promise<string> {
  const unreadable = (): never => {
    throw new Refusal(
      'invalid',
      `${file} cannot be read as a Word document. Save it as .docx, without a password.`,
    );
  };
  if (!(await unpacksWithin(buffer, buffer.length + MAX_UNPACKED_GROWTH).catch(unreadable)))
    throw new Refusal('too-large', `${file} unpacks to too much text`);
  const { convertToHtml, images } = await import('mammoth');
  const convertImage = images.imgElement(async () => ({ src: '' }));
  const { value } = await convertToHtml({ buffer }, { convertImage }).catch(unreadable);
  return fromHtml(value);
}

/** The title in its front matter, or the heading that it begins with. */
async function titleIn(markdown: string): Promise<string | undefined> {
  const [whole = '', frontMatter = ''] = /^---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)/s.exec(markdown) ?? [];
  const { parseDocument } = await import('yaml');
  const title = parseDocument(frontMatter.slice(0, FRONT_MATTER_READ), { schema: 'failsafe' }).get('title');
  if (typeof title === 'string') return title;
  const [first = '', second = ''] = markdown.slice(whole.length).trimStart().split('\n', 2);
  if (/^=+$/.test(second.trim())) return first;
  return /^#{1,6}\s(.*)/.exec(first)?.[1]?.trim().replace(/ #+$/, '');
}

/** The document in a file. The end of the file's name says what kind it is. */
export async function readFileBytes(bytes: Buffer, file: string): Promise<FileContent> {
  const extension = extname(file).toLowerCase();
  if (extension === '.docx') return readFileContent(await fromWord(file, bytes), file);
  const text = textOfFile(file, bytes);
  return readFileContent(HTML.includes(extension) ? await fromHtml(text) : text, file);
}

export async function readFileContent(whole: string, file: string): Promise<FileContent> {
  const extension = extname(file).toLowerCase();
  const text = whole.replace(/^\s*\n/, '').trimEnd();
  const format = [...MARKDOWN, ...HTML, '.docx'].includes(extension) ? 'markdown' : 'text';
  const title = (format === 'markdown' && (await titleIn(text))?.trim()) || basename(file, extname(file));
  return { title: title.slice(0, MAX_TITLE_LENGTH), text, format };
}
