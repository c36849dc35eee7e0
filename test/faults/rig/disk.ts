import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../../../embedded/processes';
import { fillDisk } from '../../support/fill-disk';

const SIZE = '4g';
/** Room for what is written between measuring the disk and shrinking it. */
const MARGIN = 32 * 1024 * 1024;

/** Runs this command again in a mount namespace of its own, so that no mount outlives it. Returns its exit status. */
export async function runInMountNamespace(): Promise<number> {
  const flags = process.getuid!() === 0 ? ['--mount'] : ['--map-root-user', '--mount'];
  const child = spawn('unshare', [...flags, ...process.argv, '--has-own-mounts'], { stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  const [status] = await once(child, 'exit');
  return status ?? 1;
}

export type Disk = Awaited<ReturnType<typeof mountDisk>>;

/** A tmpfs for the servers' files. Call it only in a mount namespace of the campaign's own. */
export async function mountDisk(parent: string) {
  const folder = join(parent, 'disk');
  mkdirSync(folder);
  await run('mount', ['-t', 'tmpfs', '-o', `size=${SIZE}`, 'nocturne', folder]);
  const resize = (size: number | string) => run('mount', ['-o', `remount,size=${size}`, folder]);
  return {
    folder,
    /** Returns the function that makes space again. */
    async fill() {
      const { blocks, bfree, bsize } = statfsSync(folder);
      await resize((blocks - bfree) * bsize + MARGIN);
      const free = await fillDisk(folder);
      return () => resize(SIZE).then(free);
    },
    /** Its files are kept, in `parent`. */
    async unmount() {
      cpSync(folder, parent, { recursive: true });
      await run('umount', ['--lazy', folder]);
    },
  };
}
