import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream/promises';
import { type Command, Option } from 'commander';
import { z } from 'zod';
import { refuseUtf16 } from '../../../core/common/utf16';
import { PLATFORMS, type Platform } from '../../../core/platforms';
import { createRedactor, type Redactor } from '../../../core/redact';

const request = z.object({ platform: z.enum(PLATFORMS).nullish(), text: z.string() });

export function define(command: Command): void {
  command
    .description('Copy standard input to standard output with its secrets replaced')
    .addOption(new Option('--platform <platform>', 'where the text came from').choices(PLATFORMS))
    .option('--jsonl', 'answer each line {platform, text} with a line {text}')
    .action(async ({ platform, jsonl }: { platform?: Platform; jsonl?: boolean }) => {
      const redactor = createRedactor({ key: randomBytes(32) });
      const output = jsonl ? redactRequests(redactor, platform) : redactText(redactor, platform);
      await pipeline(output, process.stdout).catch((error: NodeJS.ErrnoException) => {
        // The reader, such as `head`, has seen enough.
        if (error.code !== 'EPIPE') throw error;
      });
    });
}

async function* redactText(redactor: Redactor, platform?: Platform): AsyncGenerator<string> {
  const stream = redactor.stream(platform);
  for await (const chunk of process.stdin.setEncoding('utf8')) {
    refuseUtf16(chunk);
    yield stream.write(chunk);
  }
  yield stream.end();
}

async function* redactRequests(redactor: Redactor, platform?: Platform): AsyncGenerator<string> {
  let number = 0;
  for await (const line of createInterface({ input: process.stdin, crlfDelay: Number.POSITIVE_INFINITY })) {
    number++;
    if (line.trim() === '') {
      yield '\n';
      continue;
    }
    const answer = answerTo(line, redactor, platform);
    if ('error' in answer) {
      answer.error = `Line ${number}: ${answer.error}`;
      process.exitCode = 1;
    }
    yield `${JSON.stringify(answer)}\n`;
  }
}

function answerTo(
  line: string,
  redactor: Redactor,
  platform?: Platform,
): { text: string } | { error: string } {
  let json: unknown;
  try {
    json = JSON.parse(line.trim());
  } catch {
    // The parser's own message quotes the line, secrets and all.
    return { error: 'not valid JSON' };
  }
  const { data, error } = request.safeParse(json);
  if (data) return { text: redactor.redact(data.text, data.platform ?? platform) };
  return { error: error.issues.map(({ path, message }) => [...path, message].join(': ')).join('; ') };
}
