import { PassThrough, Readable } from 'node:stream';
import { Command } from 'commander';
import { define } from '../../features/ssh/commands/classify';

async function run(args: string[], input = '') {
  const stdout = new PassThrough();
  jest.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from([input]) as any);
  jest.spyOn(process, 'stdout', 'get').mockReturnValue(stdout as any);
  const command = new Command();
  define(command);
  await command.parseAsync(args, { from: 'user' });
  return String(stdout.read()).trimEnd().split('\n');
}

afterEach(() => {
  jest.restoreAllMocks();
  process.exitCode = undefined;
});

test('prints the class and the reason', async () => {
  expect(await run(['--platform', 'ios', 'sh run | i bgp'])).toEqual(['read-only: `sh run` only reads.']);
  const [json] = await run(['--json', '--platform', 'IOS', 'reload']);
  expect(JSON.parse(json)).toMatchObject({ class: 'dangerous', heavy: false });
});

test('a bad line gets an error in its place and shifts no other', async () => {
  const lines = [
    '\uFEFF{"platform":"linux","command":"uptime"}',
    '{not json',
    '',
    '{"platform":"windows","command":"dir"}',
    '{"platform":"ios"}',
    '{"platform":null,"command":"show clock"}',
  ];
  const answers = (await run(['--jsonl'], lines.join('\r\n'))).map((line) => JSON.parse(line));
  expect(answers.map((answer) => answer.class ?? answer.error)).toEqual([
    'read-only',
    expect.stringMatching(/^line 2: .*JSON/),
    'line 3: it is empty',
    expect.stringMatching(/^line 4: platform must be one of linux, /),
    'line 5: command must be a string',
    'write',
  ]);
  expect(process.exitCode).toBe(1);
});

test('refuses to guess what to classify', async () => {
  await expect(run([])).rejects.toThrow('either a command or --jsonl');
});
