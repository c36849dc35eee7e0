// The thread that turns HTML and Word files into Markdown.
import { Readable } from 'node:stream';
import { parentPort } from 'node:worker_threads';
import { NodeHtmlMarkdown } from 'node-html-markdown';
import { Refusal } from '../../core/common/errors';

const MAX_UNPACKED_GROWTH = 16 * 2 ** 20;
const MAX_PACKED_FILES = 5000;

export type Conversion = { file: string } & ({ html: string } | { word: Uint8Array });
export type Converted = string | Pick<Refusal, 'kind' | 'message'>;

function fromHtml(html: string): string {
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

async function convert(job: Conversion): Promise<Converted> {
  try {
    return 'html' in job ? fromHtml(job.html) : await fromWord(job.file, Buffer.from(job.word));
  } catch (error) {
    // An error loses its class on the way to another thread.
    if (error instanceof Refusal) return { kind: error.kind, message: error.message };
    throw error;
  }
}

parentPort?.on('message', async (job: Conversion) => parentPort?.postMessage(await convert(job)));
parentPort?.postMessage('ready');
