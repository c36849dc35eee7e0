import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { webUrl } from '../../core/messages/destinations';

const MAX_ENTRIES = 100;
const SECRET_NAME = /key|token|secret|pass|auth|credential|cookie/i;
const RANDOM_WORD = /^[\w+=-]{20,}$/;

const text = z
  .string()
  .max(8192)
  .refine((value) => !value.includes('\0'), 'must not hold a NUL');

function entries(name: RegExp, value: z.ZodString): z.ZodType<Record<string, string>> {
  return z
    .record(z.string().regex(name), value)
    .refine(
      (record) => Object.keys(record).length <= MAX_ENTRIES,
      `must have ${MAX_ENTRIES} entries at most`,
    );
}

export const connection = z.discriminatedUnion('transport', [
  z.strictObject({
    transport: z.literal('http'),
    url: webUrl,
    headers: entries(/^[\w-]{1,100}$/, text.regex(/^[ -~]*$/, 'must be one line of ASCII')).default({}),
  }),
  z.strictObject({
    transport: z.literal('stdio'),
    command: text.trim().min(1).describe('A program on the PATH, or its full path. No shell reads it'),
    args: z.array(text).max(MAX_ENTRIES).default([]),
    env: entries(/^[A-Za-z_]\w{0,99}$/, text).default({}),
  }),
]);
export type McpConnection = z.output<typeof connection>;

/** A child process could read the master key, so only the host's owner can allow stdio servers, not an admin. */
export function requireAllowed({ transport }: McpConnection): void {
  if (transport === 'http' || process.env.NOCTURNE_MCP_STDIO === '1') return;
  throw new Refusal(
    'forbidden',
    "A stdio server is a program on Nocturne's host. To allow those, start every API and worker with NOCTURNE_MCP_STDIO=1",
  );
}

/** Identifies the server, ignoring its credentials. */
export function serverIdentity(to: McpConnection): string {
  return to.transport === 'http' ? to.url : JSON.stringify([to.command, ...to.args]);
}

/** Some services put their token in the path, so a URL is shown without it. */
export function addressOf(to: McpConnection): string {
  return to.transport === 'http' ? new URL(to.url).origin : [to.command, ...to.args].join(' ');
}

/**
 * The values to redact everywhere. Other values are left out, or a log level or host name would vanish from all output.
 */
export function secretsOf(to: McpConnection): string[] {
  const found = namedValuesOf(to).filter(
    ([name, value]) => SECRET_NAME.test(name) || (RANDOM_WORD.test(value) && /\d/.test(value)),
  );
  return found.map(([, value]) => value.replace(/^(bearer|basic|token) +/i, '')).filter(Boolean);
}

function namedValuesOf(to: McpConnection): [name: string, value: string][] {
  if (to.transport === 'stdio') return [...Object.entries(to.env), ...to.args.map(optionOf)];
  const { searchParams, pathname } = new URL(to.url);
  const segments = pathname.split('/').map((segment): [string, string] => ['', segment]);
  return [...Object.entries(to.headers), ...searchParams, ...segments];
}

/** Reads both `--token=value` and `--token value`. */
function optionOf(argument: string, index: number, all: string[]): [name: string, value: string] {
  const [, name, value = ''] = /^(-[\w-]+)(?:=(.*))?$/s.exec(argument) ?? [];
  if (name) return [name, value];
  const before = all[index - 1] ?? '';
  return [/^-[\w-]+$/.test(before) ? before : '', argument];
}
