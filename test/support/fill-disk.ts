import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { appendFile, statfs } from 'node:fs/promises';
import { join } from 'node:path';

const TMPFS = 0x01021994;
const CHUNK = Buffer.alloc(4 * 1024 * 1024);

/** Fills the tmpfs that holds `folder` until `leave` bytes are free. Returns the function that frees the space again. */
export async function fillDisk(folder: string, leave = 0) {
  const file = join(folder, `filler-${randomUUID()}`);
  for (;;) {
    const { type, bavail, bsize } = await statfs(folder);
    if (type !== TMPFS) throw new Error(`${folder} is not on a tmpfs`);
    const excess = bavail * bsize - leave;
    if (excess <= 0) return () => rmSync(file, { force: true });
    await appendFile(file, CHUNK.subarray(0, excess)).catch((error) => {
      if (error.code !== 'ENOSPC') throw error;
    });
  }
}
