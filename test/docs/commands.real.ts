import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Command } from 'commander';
import { commandTree } from '../../scripts/reference/commands';
import { eventually } from '../support/eventually';
import { useNocturne } from '../support/nocturne';
import { EXAMPLES, REQUESTS } from './examples';
import { setStage } from './stage';

const PROGRAMS = ['nocturne', 'curl', 'echo', 'journalctl'];
const NOT_LOOPBACK =
  /(:\/\/|--(address|host|server) )(?!(http:\/\/)?127\.)|(?<![\d.])(?!127\.)\d+(\.\d+){3}(?![\d.])/;

/** The real command tree, with actions that do nothing. */
function inert(command: Command = commandTree()): Command {
  command.exitOverride().configureOutput({ writeErr() {} });
  if (command.commands.length === 0) command.action(() => {});
  for (const child of command.commands) inert(child);
  return command;
}

/** In Compose, what follows the service's name goes to `nocturne`. */
function nocturneArguments([program, ...args]: string[]) {
  if (program === 'nocturne') return [args];
  return program === 'docker' && args[1] === 'run' ? [args.slice(args.indexOf('api') + 1)] : [];
}

describe('a command that cannot run here parses', () => {
  const notRun = EXAMPLES.filter(({ whyNotRun }) => whyNotRun).flatMap(({ commands }) => commands);
  test.each(notRun.flatMap(nocturneArguments).map((args) => ({ args })))('$args', ({ args }) => {
    expect(() => inert().parse(args, { from: 'user' })).not.toThrow();
  });

  test('and one with an option that does not exist would not', () => {
    expect(() => inert().parse(['restore', 'file', '--force'], { from: 'user' })).toThrow('unknown option');
  });
});

describe('a command of the manual succeeds', () => {
  const nocturne = useNocturne({ env: { NOCTURNE_MCP_STDIO: '1' } });
  const home = mkdtempSync(join(tmpdir(), 'nocturne-manual-'));
  let stage: Awaited<ReturnType<typeof setStage>>;
  beforeAll(async () => {
    stage = await setStage(nocturne, home);
  });
  afterAll(async () => {
    await stage?.close();
    rmSync(home, { recursive: true, force: true });
  });

  /** It uses the session that the README's `nocturne login` saved. */
  function run(line: string, answer: string) {
    const PATH = `${home}/bin:${process.env.PATH}`;
    const env = {
      ...nocturne.env,
      PATH,
      HOME: home,
      NOCTURNE_URL: nocturne.url,
      TOKEN: nocturne.admin.token,
    };
    const script = `curl() { command curl --silent --show-error --fail-with-body "$@"; }\n${line}`;
    const running = promisify(execFile)('bash', ['-e', '-o', 'pipefail', '-c', script], { cwd: home, env });
    running.child.stdin!.on('error', () => {}).end(`${answer}\n`);
    return running;
  }

  async function approveWhatItAsks() {
    const pending = async () => (await nocturne.admin.get('/v1/approvals?state=pending')).body.items;
    const earlier = (await pending())[0]?.id ?? 0;
    return async () =>
      nocturne.approve(await eventually(async () => (await pending()).find(({ id }) => id > earlier)));
  }

  test.each(EXAMPLES.filter(({ whyNotRun }) => !whyNotRun))(
    '$file: $line',
    async ({ line, commands, output }) => {
      expect(PROGRAMS).toEqual(expect.arrayContaining(commands.map(([program]) => program)));
      const mapped = await stage.onLoopback(line);
      expect(mapped).not.toMatch(NOT_LOOPBACK);

      const approve = line.includes('--follow') ? await approveWhatItAsks() : undefined;
      const [{ stdout }] = await Promise.all([run(mapped, stage.answerTo(line)), approve?.()]);
      if (output) expect(stdout.trim()).toBe(output);
    },
  );

  test.each(REQUESTS)('$file: $request', async ({ request }) => {
    const mapped = await stage.onLoopback(request);
    expect(mapped).not.toMatch(NOT_LOOPBACK);
    const [method, path, ...body] = mapped.split(' ');
    await nocturne.ok(nocturne.admin[method!.toLowerCase()](path, body.join(' ') || undefined));
  });
});
