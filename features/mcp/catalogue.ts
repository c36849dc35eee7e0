import { createHash } from 'node:crypto';
import type { Tool } from '@modelcontextprotocol/client';
import { Refusal } from '../../core/common/errors';
import { isRecord } from '../../core/common/json';
import { pluralize, shorten } from '../../core/common/text';

/** A server's tools must fit into one model request, together with the functions that every run has. */
const MAX_TOOLS = 100;
const MAX_NAME_LENGTH = 64;
const MAX_DESCRIPTION_LENGTH = 2000;
const MAX_SCHEMA_LENGTH = 32_000;
const PARAMETER_NAME = /^[\w.-]{1,64}$/;

const HINTS = {
  readOnlyHint: 'read-only',
  destructiveHint: 'destructive',
  idempotentHint: 'idempotent',
  openWorldHint: 'open-world',
} as const;

/** A server's tool as it is stored. */
export interface Listed {
  name: string;
  functionName: string;
  description: string;
  parameters: Record<string, unknown>;
  hints: string[];
  problem: string | null;
  digest: string;
}

export function skillNameOf(server: string): string {
  return `mcp-${server}`;
}

/**
 * Every provider accepts up to 64 letters, digits, `_` and `-`. Server names have no `_`, so function names cannot
 * clash.
 */
export function functionNameOf(server: string, tool: string): string {
  const exact = `${skillNameOf(server)}_${tool}`;
  const fitting = exact.replace(/[^\w-]/g, '_');
  if (fitting === exact && exact.length <= MAX_NAME_LENGTH) return exact;
  const suffix = `_${hashOf(tool).slice(0, 8)}`;
  return fitting.slice(0, MAX_NAME_LENGTH - suffix.length) + suffix;
}

export function digestOf({ name, title, description, inputSchema, outputSchema, annotations }: Tool): string {
  return hashOf([name, title, description, inputSchema, outputSchema, annotations]);
}

/** Some servers give their keys in another order each time they start. */
function hashOf(value: unknown): string {
  const sorted = (_: string, part: unknown): unknown =>
    isRecord(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part;
  return createHash('sha256').update(JSON.stringify(value, sorted)).digest('hex');
}

export function catalogueOf(
  server: string,
  tools: Tool[],
  redact: (text: string) => Promise<string>,
): Promise<Listed[]> {
  if (tools.length > MAX_TOOLS) {
    throw new Refusal(
      'too-large',
      `The MCP server ${server} has ${pluralize(tools.length, 'tool')}, and the limit is ${MAX_TOOLS}. Have it offer fewer`,
    );
  }
  const distinct = tools.filter((tool) => tools.find(({ name }) => name === tool.name) === tool);
  return Promise.all(
    distinct.map(async (tool) => {
      const problem = problemWith(tool);
      return {
        name: shorten(tool.name, 255),
        functionName: functionNameOf(server, tool.name),
        description: shorten(await redact(tool.description ?? tool.title ?? ''), MAX_DESCRIPTION_LENGTH),
        parameters: problem ? {} : await parametersOf(tool, redact),
        hints: Object.entries(HINTS).flatMap(([hint, word]) =>
          tool.annotations?.[hint as keyof typeof HINTS] ? word : [],
        ),
        problem,
        digest: digestOf(tool),
      };
    }),
  );
}

/** One tool that a provider refuses would fail every request that offers it. */
function problemWith({ inputSchema }: Tool): string | null {
  if (JSON.stringify(inputSchema).length > MAX_SCHEMA_LENGTH)
    return `Its schema is longer than ${pluralize(MAX_SCHEMA_LENGTH, 'character')}`;
  if (!Object.keys(inputSchema.properties ?? {}).every((name) => PARAMETER_NAME.test(name)))
    return 'The name of one of its parameters is one that providers refuse';
  return null;
}

/** Providers refuse `anyOf` and similar keywords at the top of a schema. The server still checks what is left out. */
async function parametersOf(
  { inputSchema }: Tool,
  redact: (text: string) => Promise<string>,
): Promise<Record<string, unknown>> {
  const { properties = {}, required, additionalProperties, $defs, definitions } = inputSchema;
  const kept = { properties, required, additionalProperties, $defs, definitions };
  return redactStrings(kept, redact) as Promise<Record<string, unknown>>;
}

/**
 * Redacts each string separately. Otherwise the schema of a parameter named "password" would be treated as a password.
 */
async function redactStrings(value: unknown, redact: (text: string) => Promise<string>): Promise<unknown> {
  if (typeof value === 'string') return redact(value);
  if (Array.isArray(value)) return Promise.all(value.map((item) => redactStrings(item, redact)));
  if (!value || typeof value !== 'object') return value;
  const fields = Object.entries(value).map(async ([key, part]) => [key, await redactStrings(part, redact)]);
  return Object.fromEntries(await Promise.all(fields));
}
