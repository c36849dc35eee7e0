import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { eventually } from '../support/eventually';
import { CLI, type Nocturne } from '../support/nocturne';

/** Runs the built command as the admin. */
export function cliFor(nocturne: Nocturne) {
  function start(args: string[], input = '') {
    const env = { NOCTURNE_URL: nocturne.url, NOCTURNE_TOKEN: nocturne.admin.token };
    const child = spawn(process.execPath, [CLI, ...args], { env });
    const printed = { out: '', err: '' };
    child.stdout.setEncoding('utf8').on('data', (text) => (printed.out += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (printed.err += text));
    child.stdin.end(input);
    return {
      until: (pattern: RegExp) => eventually(() => pattern.exec(printed.out)),
      ended: once(child, 'close').then(([code]) => ({ code, ...printed })),
    };
  }

  async function ok(...args: string[]) {
    const { code, out, err } = await start(args).ended;
    if (code !== 0) throw new Error(`nocturne ${args.join(' ')} exited with ${code}: ${err}${out}`);
    return out;
  }

  return {
    start,
    ok,
    run: (args: string[], input?: string) => start(args, input).ended,
    json: async (...args: string[]) => JSON.parse(await ok(...args, '--json')),
  };
}
