import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type FileContent, readFileBytes } from '../../file-formats';

const MAX_FILES = 10_000;
const MAX_BYTES = 20 * 1024 * 1024;

/** Hidden files, installed packages, and what Word, editors and archivers leave behind. */
const CLUTTER = /^[.#]|^~\$|~$|^(node_modules|__MACOSX)$/;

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

export async function readDocumentFile(file: string): Promise<FileContent> {
  if ((await stat(file)).size > MAX_BYTES) throw new Error(`${file} is larger than 20 MiB`);
  return readFileBytes(await readFile(file), file);
}
