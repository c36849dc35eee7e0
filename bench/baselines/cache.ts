import { execFile, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { cacheFolder } from '../../embedded/programs';

export function run(program: string, args: string[]): Promise<{ stdout: string; stderr: string }> {
  return promisify(execFile)(program, args, { maxBuffer: 64 * 1024 * 1024 });
}

/** Returns a folder in the cache, which `fill` makes once for each list of packages. */
export async function cached(
  name: string,
  packages: string[],
  fill: (folder: string) => Promise<unknown>,
): Promise<string> {
  const digest = createHash('sha256').update(packages.join('\n')).digest('hex').slice(0, 8);
  const folder = join(cacheFolder(), 'real', `${name}-${digest}`);
  const marker = join(folder, '.installed');
  mkdirSync(dirname(folder), { recursive: true });
  await withLock(`${folder}.lock`, async () => {
    if (existsSync(marker)) return;
    rmSync(folder, { recursive: true, force: true });
    await fill(folder);
    writeFileSync(marker, '');
  });
  return folder;
}

/** Test files run side by side, and several may want the same program. */
async function withLock(file: string, work: () => Promise<unknown>): Promise<void> {
  const holder = spawn('flock', [file, 'sh', '-c', 'echo locked && cat']);
  await once(holder.stdout, 'data');
  await work().finally(() => holder.stdin.end());
}

/** Installs conda-forge packages into a prefix of their own, and returns its bin folder. */
export async function fromConda(name: string, packages: string[]): Promise<string> {
  const create = ['create', '--yes', '--quiet', '--override-channels', '-c', 'conda-forge', '--prefix'];
  const prefix = await cached(name, packages, (folder) =>
    run('micromamba', [...create, folder, ...packages]),
  );
  return join(prefix, 'bin');
}

/** Installs PyPI packages into a Python of their own, and returns its bin folder. */
export async function fromPyPI(name: string, packages: string[]): Promise<string> {
  const tools = await fromConda('python', ['python=3.12', 'pip']);
  const prefix = await cached(name, packages, async (folder) => {
    await run(join(tools, 'python'), ['-m', 'venv', folder]);
    await run(join(folder, 'bin', 'pip'), ['install', '--quiet', '--no-compile', ...packages]);
  });
  return join(prefix, 'bin');
}

const RELEASE = 'd066231';

/** Builds 0.1.0 with the packages that it locked, and returns its folder. `npm ci` also runs its build. */
export function buildRelease(): Promise<string> {
  return cached('nocturne', [RELEASE], async (folder) => {
    mkdirSync(folder);
    const archive = join(folder, 'source.tar');
    const { stdout: root } = await run('git', ['-C', __dirname, 'rev-parse', '--show-toplevel']);
    await run('git', ['-C', root.trim(), 'archive', '--output', archive, RELEASE]);
    await run('tar', ['-xf', archive, '-C', folder]);
    await run('npm', ['ci', '--prefix', folder, '--include=dev', '--no-audit']);
  });
}
