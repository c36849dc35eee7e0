import { type ChildProcess, execFile, type SpawnOptions, spawn } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from '../../embedded/ports';
import { ADMIN_PASSWORD, clientFor } from '../support/api';
import { eventually } from '../support/eventually';
import { end } from '../support/nocturne';

export const ROOT = join(__dirname, '../..');
export const run = promisify(execFile);

export interface Installed {
  /** The command, as the package's `bin` gives it. */
  bin: string;
  /** Outside the checkout. `cwd` is where it keeps its data. */
  options: Pick<SpawnOptions, 'uid' | 'gid'> & { cwd: string; env: NodeJS.ProcessEnv };
}

export async function pack(destination: string) {
  const { stdout } = await run('npm', ['pack', '--json', '--pack-destination', destination], { cwd: ROOT });
  const [{ filename, size, files }] = JSON.parse(stdout);
  return { tarball: join(destination, filename), size, files: files.map(({ path }) => path) as string[] };
}

/** What a stranger does with a copy that `install` has made. */
export function testInstalled(install: () => Promise<Installed>) {
  let installed: Installed;
  const servers: ChildProcess[] = [];
  beforeAll(async () => {
    installed = await install();
  }, 1_200_000);
  afterEach(() => Promise.all(servers.map((server) => end(server, 'SIGINT'))));

  const nocturne = async (...args: string[]) => (await run(installed.bin, args, installed.options)).stdout;

  async function serve(data: string) {
    const { bin, options } = installed;
    const port = String(await freePort());
    const env = { ...options.env, NOCTURNE_ADMIN_PASSWORD: ADMIN_PASSWORD, NOCTURNE_TEST_CHECK_REPLIES: '1' };
    const child = spawn(bin, ['serve', '--data', data, '--port', port], { ...options, env, stdio: 'ignore' });
    servers.push(child);
    const url = `http://127.0.0.1:${port}`;
    await eventually(async () => (await clientFor(url).get('/readyz')).status === 200, 120_000);
    const login = await clientFor(url).post('/v1/login', { username: 'admin', password: ADMIN_PASSWORD });
    return { child, admin: clientFor(url, login.body.token) };
  }

  test('the demo runs to its end', async () => {
    expect(await nocturne('demo', '--exit', '--port', '0')).toContain('(recovered, was major)');
  }, 600_000);

  test('it serves the console, and a backup taken meanwhile restores to another data folder', async () => {
    const first = await serve('first');
    const page = await first.admin.get('/tasks', { Accept: 'text/html' });
    const script = await first.admin.get(/<script [^>]*src="([^"]+)"/.exec(page.body)![1]!);
    expect([script.status, script.headers.get('Content-Type')]).toEqual([
      200,
      expect.stringContaining('javascript'),
    ]);

    expect(await nocturne('backup', 'night.backup', '--data', 'first')).toContain('Wrote');
    await expect(nocturne('restore', 'night.backup', '--data', 'first', '--replace')).rejects.toThrow(
      'is already using',
    );
    expect(await nocturne('restore', 'night.backup', '--data', 'second')).toContain('Restored');
    // This one has to start the restored Postgres itself, and prove the key against it.
    expect(await nocturne('backup', 'again.backup', '--data', 'second')).toContain('Wrote');

    const keyOf = (data: string) => join(installed.options.cwd, data, 'secret.key');
    expect(readFileSync(keyOf('second'), 'utf8')).toBe(readFileSync(keyOf('first'), 'utf8'));
    expect(statSync(keyOf('second')).mode & 0o777).toBe(0o600);
    expect(await end(first.child, 'SIGTERM')).toBe(0);
  }, 600_000);
}
