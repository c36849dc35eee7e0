import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import type { RemoteFiles } from './remote';

export const PART_BYTES = 256 * 1024;
/** Read on both sides of a part, so that redaction sees the whole of a secret that crosses its edge. */
const MARGIN_BYTES = 32 * 1024;
const LONGEST_WHOLE_LINE = 4096;

export const filePart = z.object({
  size: z.int().describe('Of the whole file, in bytes'),
  offset: z.int().describe('Where this part begins'),
  previousOffset: z.int().nullable(),
  nextOffset: z.int().nullable(),
  text: z.string(),
});
export type FilePart = z.output<typeof filePart>;

/** Where the next line begins, unless that is far away. */
function lineStart(bytes: Buffer, at: number): number {
  if (at === 0) return 0;
  const distance = bytes.subarray(at - 1, at + LONGEST_WHOLE_LINE).indexOf('\n');
  return at + Math.max(distance, 0);
}

function commonLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** Whole lines from `wanted` on, or the end of the file. Parts that follow each other neither overlap nor leave a gap. */
export async function readPart(
  files: RemoteFiles,
  path: string,
  wanted: number | undefined,
  redact: (text: string) => Promise<string>,
): Promise<FilePart> {
  const size = await files.sizeOf(path);
  const offset = Math.min(wanted ?? Math.max(size - PART_BYTES, 0), size);
  const end = offset + PART_BYTES;
  const first = Math.max(offset - MARGIN_BYTES, 0);
  const bytes = await files.readBytes(path, first, Math.min(end + MARGIN_BYTES, size));
  if (bytes.includes(0)) throw new Refusal('invalid', `${path} is not text`);

  const text = await redact(bytes.toString());
  // Redaction changes lengths, so an edge is found again by redacting what comes before it.
  const edge = async (at: number): Promise<number> =>
    commonLength(await redact(bytes.toString('utf8', 0, lineStart(bytes, at - first))), text);
  return {
    size,
    offset,
    previousOffset: offset > 0 ? Math.max(offset - PART_BYTES, 0) : null,
    nextOffset: end < size ? end : null,
    text: text.slice(await edge(offset), end < size ? await edge(end) : undefined),
  };
}
