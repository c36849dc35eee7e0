import { statfs } from 'node:fs/promises';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { inBackground, repeat, type StopFunction } from '../core/common/background';
import { logger } from '../core/common/log';
import { postMessage } from '../core/messages/post';
import type { Db } from '../core/store/db';
import { onceEvery } from '../core/store/once-every';

const log = logger('disk');

const MEGABYTE = 1024 * 1024;
const REMIND_SECONDS = 86_400;

const CHECK_EVERY_MS = 10_000;

/** The worst first. Each is the smaller of a share and an amount, so that it suits both small and large disks. */
const LEVELS = [
  { state: 'almost full', share: 0.03, bytes: 1024 * MEGABYTE },
  { state: 'running out of space', share: 0.15, bytes: 10_240 * MEGABYTE },
];

export interface DiskSpace {
  free: number;
  size: number;
}

export async function spaceIn(folder: string): Promise<DiskSpace> {
  const { bavail, blocks, bsize } = await statfs(folder);
  return { free: bavail * bsize, size: blocks * bsize };
}

export function isFull({ free }: DiskSpace): boolean {
  return free < MEGABYTE;
}

export function watchDisk(db: Db, folder: string): StopFunction {
  const check = async (): Promise<void> => warnOfLowSpace(db, folder, await spaceIn(folder));
  return inBackground((signal) => repeat('warn of low disk space', CHECK_EVERY_MS, signal, check));
}

/** Tells admins while a message can still be stored: once at each level, and again each day. */
export async function warnOfLowSpace(db: Db, folder: string, { free, size }: DiskSpace): Promise<void> {
  const level = LEVELS.find(({ share, bytes }) => free < Math.min(share * size, bytes));
  if (!level) return;
  const title = `Nocturne's disk on ${hostname()} is ${level.state}`;
  const left = `${resolve(folder)} has ${inMegabytes(free)} free, of ${inMegabytes(size)}.`;
  await onceEvery(db, title, REMIND_SECONDS, (tx) => {
    log.warn(`${title}. ${left}`);
    return postMessage(tx, {
      type: 'alert',
      title,
      body: `${left} When the disk is full, alerts are refused and all work stops. Free some space, or lower Logs.MaxMegabytes and the retention settings.`,
      to: { right: 'administer' },
      link: '/admin/settings',
    });
  });
}

function inMegabytes(bytes: number): string {
  return `${Math.round(bytes / MEGABYTE).toLocaleString('en')} MB`;
}
