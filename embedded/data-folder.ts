import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { recordedProcess, recordProcess } from './processes';

/** Makes a folder inside the data folder that only its owner can enter, and returns its absolute path. */
export function privateFolder(dataDir: string, name: string): string {
  const folder = resolve(dataDir, name);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw new Error(`Cannot create ${folder}. Choose a data folder that you can write to, with --data.`, {
      cause,
    });
  }
  return folder;
}

/**
 * Reserves the data folder until `release` is called or this process ends for any reason. Each process writes
 * its claim before it reads the other claims, so two processes can never both succeed.
 */
export async function claimDataFolder(dataDir: string): Promise<{ release(): void }> {
  const claims = privateFolder(dataDir, 'claims');
  const inUseBy = (pid: number): Error =>
    new Error(
      `Nocturne (pid ${pid}) is already using ${resolve(dataDir)}. Stop it, or choose another folder with --data.`,
    );
  const own = join(claims, String(process.pid));
  const release = (): void => rmSync(own, { force: true });

  if (recordedProcess(own)) throw inUseBy(process.pid);
  try {
    recordProcess(own, process.pid);
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== 'ENOSPC') throw cause;
    throw new Error(`The disk that holds ${resolve(dataDir)} is full. Free some space, and start again.`, {
      cause,
    });
  }
  const others = readdirSync(claims).filter((name) => /^\d+$/.test(name) && Number(name) !== process.pid);
  for (const claim of others.map((name) => join(claims, name))) {
    const holder = recordedProcess(claim);
    if (holder) {
      release();
      throw inUseBy(holder.pid);
    }
    rmSync(claim, { force: true });
  }
  return { release };
}
