import { execFile, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

export const run = promisify(execFile);

/** A pid can be reused by another process, so a process is identified by its pid and start time. */
export interface ProcessIdentity {
  pid: number;
  started: string;
}

const POLL_MS = 20;
const STOP_WITHIN_MS = 30_000;

/** Undefined when no such process runs. A zombie has ended. */
export function identifyProcess(pid: number): ProcessIdentity | undefined {
  const started = process.platform === 'linux' ? startFromProc(pid) : startFromPs(pid);
  return started ? { pid, started } : undefined;
}

function startFromProc(pid: number): string | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  } catch {
    return undefined;
  }
  // The fields that follow the program's name, which may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  return fields[0] === 'Z' ? undefined : `${boot} ${fields[19]}`;
}

function startFromPs(pid: number): string {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  return spawnSync('/bin/ps', ['-o', 'lstart=', '-p', String(pid)], { encoding: 'utf8', env }).stdout.trim();
}

export function isRunning({ pid, started }: ProcessIdentity): boolean {
  return identifyProcess(pid)?.started === started;
}

export function recordProcess(file: string, pid: number): void {
  writeFileSync(`${file}.new`, `${pid}\n${identifyProcess(pid)?.started ?? ''}`);
  renameSync(`${file}.new`, file);
}

/** The process that `file` records, if that very process still runs. */
export function recordedProcess(file: string): ProcessIdentity | undefined {
  if (!existsSync(file)) return undefined;
  const [pid, started = ''] = readFileSync(file, 'utf8').split('\n');
  const identity = { pid: Number(pid), started };
  return isRunning(identity) ? identity : undefined;
}

/** Sends `signal`, then SIGKILL if that is ignored, and returns when the process has ended. */
export async function terminate(target: ProcessIdentity, signal: NodeJS.Signals): Promise<void> {
  for (const next of [signal, 'SIGKILL']) {
    try {
      if (isRunning(target)) process.kill(target.pid, next);
    } catch (error) {
      if (isRunning(target)) throw error;
    }
    if (await waitUntil(() => !isRunning(target), STOP_WITHIN_MS)) return;
  }
  throw new Error(`Process ${target.pid} does not end, even when killed. Check the disk that it writes to.`);
}

export async function waitUntil(check: () => boolean | Promise<boolean>, withinMs: number): Promise<boolean> {
  const giveUp = Date.now() + withinMs;
  while (!(await check())) {
    if (Date.now() > giveUp) return false;
    await sleep(POLL_MS);
  }
  return true;
}

/** The servers get no provider key, and no PG* or TEMPORAL_* setting meant for another server. */
export function serverEnvironment(): NodeJS.ProcessEnv {
  const { PATH, HOME, LD_LIBRARY_PATH } = process.env;
  return { PATH, HOME, LD_LIBRARY_PATH, LC_ALL: 'C' };
}
