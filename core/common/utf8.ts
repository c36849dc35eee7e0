import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { Refusal } from './errors';
import { refuseUtf16 } from './utf16';

/**
 * Decodes as browsers do: by the byte order mark, or else by `encoding`. An unknown encoding throws a
 * RangeError.
 */
export function decodeText(bytes: Uint8Array, encoding = 'utf-8'): string {
  const text = legacyHookDecode(bytes, encoding);
  refuseUtf16(text.slice(0, 64));
  return text;
}

/** The text of a file that a person saved, with Unix line ends. */
export function textOfFile(name: string, bytes: Uint8Array): string {
  const text = legacyHookDecode(bytes).replace(/\r\n?/g, '\n');
  const flaw = text.search(isUtf8(bytes) ? /\0/ : /[\0\uFFFD]/);
  if (flaw === -1) return text;
  const line = text.slice(0, flaw).split('\n').length;
  throw new Refusal('invalid', `${name} is not UTF-8 text, from line ${line}. Save it as UTF-8.`);
}
