import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import type { FileEntryWithStats, SFTPWrapper, Stats } from 'ssh2';
import { Refusal } from '../../core/common/errors';
import { type Root, rootFor } from './roots';

export const MAX_FILE_BYTES = 1024 * 1024;
const CHUNK_BYTES = 128 * 1024;

const NO_SUCH_FILE = 2;
/** The SFTP status codes that are real answers. The other codes in this range mean that the connection broke. */
const ANSWERS = [NO_SUCH_FILE, 3, 4, 8];

/** Whether the server refused the request, which means that the request changed nothing. */
export function isDeclined(error: unknown): error is Error {
  return error instanceof Error && ANSWERS.includes(Number((error as NodeJS.ErrnoException).code));
}

function unlessMissing<Value>(request: Promise<Value>): Promise<Value | undefined> {
  return request.catch((error: NodeJS.ErrnoException) =>
    Number(error.code) === NO_SUCH_FILE ? undefined : Promise.reject(error),
  );
}

/** A node's files, inside its roots. */
export class RemoteFiles {
  constructor(
    private readonly sftp: SFTPWrapper,
    private readonly roots: Root[],
  ) {}

  /**
   * Returns the real path, and refuses unless the root folders allow that too. With `itself`, a link at the end of the
   * path is not followed, which is needed to delete, rename or create it.
   */
  async locate(path: string, { changing = false, itself = false } = {}): Promise<string> {
    const root = rootFor(this.roots, path, changing);
    const realPath = promisify(this.sftp.realpath.bind(this.sftp));
    const real = itself
      ? posix.join(await realPath(posix.dirname(path)), posix.basename(path))
      : await realPath(path);

    const direct = posix.join(await realPath(root.path), posix.relative(root.path, path));
    if (real !== direct && root.noFollow)
      throw new Refusal('forbidden', `${path} goes through a link, which ${root.path} does not follow`);
    const realRoots = await Promise.all(
      this.roots.map(async (other) => ({
        ...other,
        path: await realPath(other.path).catch(() => other.path),
      })),
    );
    rootFor(realRoots, real, changing);
    return real;
  }

  /** Describes a link itself, not its target. */
  stat(path: string): Promise<Stats | undefined> {
    return unlessMissing(promisify(this.sftp.lstat.bind(this.sftp))(path));
  }

  async list(folder: string): Promise<FileEntryWithStats[]> {
    const entries = await promisify(this.sftp.readdir.bind(this.sftp))(folder);
    return entries.sort((a, b) => (a.filename < b.filename ? -1 : 1));
  }

  /** Refuses all but regular files, because a pipe or a device would never end. */
  async sizeOf(path: string): Promise<number> {
    const stats = await this.stat(path);
    if (!stats?.isFile())
      throw new Refusal('not-found', `${path} ${stats ? 'is not a regular file' : 'does not exist'}`);
    return stats.size;
  }

  async *chunks(path: string, maxBytes: number): AsyncGenerator<Buffer> {
    const tooLarge = new Refusal('too-large', `${path} is larger than the limit of ${maxBytes} bytes`);
    if ((await this.sizeOf(path)) > maxBytes) throw tooLarge;
    let size = 0;
    for await (const chunk of this.range(path, 0, maxBytes + 1)) {
      size += chunk.length;
      if (size > maxBytes) throw tooLarge;
      yield chunk;
    }
  }

  readBytes(path: string, start: number, end: number): Promise<Buffer> {
    return buffer(this.range(path, start, end));
  }

  /** A read stream is not used, because its late errors have no listener after the channel is closed. */
  private async *range(path: string, start: number, end: number): AsyncGenerator<Buffer> {
    const handle = await this.open(path, 'r');
    for (let at = start; at < end; ) {
      const chunk = Buffer.alloc(Math.min(CHUNK_BYTES, end - at));
      const length = await promisify(this.sftp.read.bind(this.sftp))(handle, chunk, 0, chunk.length, at);
      if (!length) break;
      at += length;
      yield chunk.subarray(0, length);
    }
    await promisify(this.sftp.close.bind(this.sftp))(handle);
  }

  async readText(path: string): Promise<string> {
    const bytes = await buffer(this.chunks(path, MAX_FILE_BYTES));
    const text = bytes.toString();
    // Text that does not decode exactly could not be written back unharmed.
    if (text.includes('\0') || !bytes.equals(Buffer.from(text)))
      throw new Refusal('invalid', `${path} is not UTF-8 text`);
    return text;
  }

  /**
   * Writes a temporary file and renames it, so that readers see the old or the new text. `check` runs before the
   * rename.
   */
  async write(path: string, text: string, check: () => Promise<void>): Promise<void> {
    const { sftp } = this;
    const old = await this.stat(path);
    const draft = posix.join(posix.dirname(path), `.nocturne-${randomBytes(6).toString('hex')}`);
    try {
      const handle = await this.open(draft, 'wx', old ? 0o600 : 0o644);
      const bytes = Buffer.from(text);
      if (bytes.length > 0) await promisify(sftp.write.bind(sftp))(handle, bytes, 0, bytes.length, 0);
      if (old) await promisify(sftp.fchown.bind(sftp))(handle, old.uid, old.gid);
      if (old) await promisify(sftp.fchmod.bind(sftp))(handle, old.mode & 0o7777);
      await promisify(sftp.ext_openssh_fsync.bind(sftp))(handle);
      await promisify(sftp.close.bind(sftp))(handle);
      await check();
      await (old ? promisify(sftp.ext_openssh_rename.bind(sftp))(draft, path) : this.rename(draft, path));
    } catch (error) {
      await this.remove(draft).catch(() => {});
      throw error;
    }
  }

  /** SFTP's plain rename never replaces anything. */
  rename(from: string, to: string): Promise<void> {
    return promisify(this.sftp.rename.bind(this.sftp))(from, to);
  }

  /** Removes a file, a link or an empty folder. */
  async remove(path: string): Promise<void> {
    const remove = (await this.stat(path))?.isDirectory() ? this.sftp.rmdir : this.sftp.unlink;
    await promisify(remove.bind(this.sftp))(path);
  }

  makeFolder(path: string): Promise<void> {
    return new Promise((resolve, reject) =>
      this.sftp.mkdir(path, (error) => (error ? reject(error) : resolve())),
    );
  }

  private open(path: string, flags: 'r' | 'wx', mode = 0): Promise<Buffer> {
    return new Promise((resolve, reject) =>
      this.sftp.open(path, flags, mode, (error, handle) => (error ? reject(error) : resolve(handle))),
    );
  }
}
