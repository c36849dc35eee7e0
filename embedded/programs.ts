import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { run } from './processes';

/**
 * Marks a conda environment as complete. An environment cannot be built under another name and then moved.
 */
const INSTALLED = '.installed';

export function cacheFolder(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'nocturne');
}

export function onPath(program: string): string[] {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, program))
    .filter((path) => existsSync(path));
}

/** The folders in `parent` whose names start with `prefix`, highest version first. */
export function foldersIn(parent: string, prefix = ''): string[] {
  return (existsSync(parent) ? readdirSync(parent) : [])
    .filter((name) => name.startsWith(prefix))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name));
}

/** What the program prints, or nothing if it cannot be run. */
export function programOutput(program: string, ...args: string[]): Promise<string> {
  return run(program, args, { timeout: 30_000 }).then(
    ({ stdout }) => stdout.trim(),
    () => '',
  );
}

/** The bin folders of earlier installs from conda-forge. */
export function condaInstalls(name: string): string[] {
  return foldersIn(cacheFolder(), name)
    .filter((prefix) => existsSync(join(prefix, INSTALLED)))
    .map((prefix) => join(prefix, 'bin'));
}

let condaTurn: Promise<unknown> = Promise.resolve();

/** Does nothing where there is no conda. Installs take turns, because they share a package cache. */
export function installFromConda(name: string, version?: number): Promise<void> {
  const install = condaTurn.then(() => createEnvironment(version ? `${name}=${version}` : name));
  condaTurn = install.catch(() => undefined);
  return install;
}

async function createEnvironment(spec: string): Promise<void> {
  const [conda] = ['micromamba', 'mamba', 'conda'].flatMap(onPath);
  if (!conda) return;
  const prefix = join(cacheFolder(), spec.replace('=', '-'));
  console.error(`Installing ${spec} from conda-forge into ${prefix}. This happens once.`);
  mkdirSync(cacheFolder(), { recursive: true });
  rmSync(prefix, { recursive: true, force: true });
  const args = [
    'create',
    '--yes',
    '--quiet',
    '--prefix',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    spec,
  ];
  if (await runVisibly(conda, args)) writeFileSync(join(prefix, INSTALLED), '');
}

/** Runs a shell line that changes the system, if a person at the terminal agrees. */
export async function installAfterAsking(line: string): Promise<void> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return;
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  const answer = await terminal.question(`Run "${line}" now? [y/N] `).finally(() => terminal.close());
  if (/^y(es)?$/i.test(answer.trim())) await runVisibly('/bin/sh', ['-c', line]);
}

async function runVisibly(program: string, args: string[]): Promise<boolean> {
  const [code] = await once(spawn(program, args, { stdio: ['inherit', 2, 2] }), 'exit');
  return code === 0;
}
