import { PassThrough, Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Command } from 'commander';
import { define } from '../../features/ssh/commands/redact';
import { blanked } from './cases';

async function run(args, input) {
  const bytes = [...Buffer.from(input)].map((byte) => Buffer.of(byte));
  const stdout = new PassThrough();
  jest.spyOn(process, 'stdin', 'get').mockReturnValue(Readable.from(bytes, { objectMode: false }) as any);
  jest.spyOn(process, 'stdout', 'get').mockReturnValue(stdout as any);
  const command = new Command();
  define(command);
  const [output] = await Promise.all([text(stdout), command.parseAsync(args, { from: 'user' })]);
  return blanked(output);
}

afterEach(() => {
  jest.restoreAllMocks();
  process.exitCode = undefined;
});

test('copies text that arrives byte by byte', async () => {
  expect(await run(['--platform', 'ios'], 'description Zürich\r\n portal password lantern')).toBe(
    'description Zürich\r\n portal password █',
  );
});

test('answers a bad line with an error in its place, without quoting it', async () => {
  const lines = [
    '\ufeff{"platform":"ios","text":"enable password elm"}',
    'enable password oak',
    '{"platform":"dos","text":""}',
    '{"text":"up"}',
  ];
  const output = await run(['--jsonl'], lines.join('\r\n'));

  expect(output.split('\n', 4).map((line) => JSON.parse(line))).toEqual([
    { text: 'enable password █' },
    { error: 'Line 2: not valid JSON' },
    { error: expect.stringContaining('Line 3: platform') },
    { text: 'up' },
  ]);
  expect(process.exitCode).toBe(1);
});
