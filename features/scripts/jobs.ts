import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import type { Context } from '../../engine/gate/operation';
import type { RunScript } from '../../engine/loop/runs';
import { scriptSource } from './evaluate';
import { findScript, requireValidScript, scriptName } from './library';

const MAX_INPUT_LENGTH = 100_000;

export const scriptArguments = z
  .record(z.string(), z.unknown())
  .refine(
    (value) => JSON.stringify(value).length <= MAX_INPUT_LENGTH,
    `Longer than ${MAX_INPUT_LENGTH} characters`,
  );

export const scriptRequest = z.object({
  name: scriptName.optional().describe('Of a library script'),
  source: scriptSource.optional(),
  input: scriptArguments.optional().describe('What the script finds in `input`'),
});
export type ScriptRequest = z.output<typeof scriptRequest>;

export async function prepareScript(
  context: Context,
  { name, source, input = {} }: ScriptRequest,
): Promise<RunScript> {
  const redacted: unknown = JSON.parse(await context.redact(JSON.stringify(input)));
  if (name !== undefined && source === undefined) {
    const script = await findScript(context.db, name);
    return { name: script.name, source: script.source, input: redacted };
  }
  if (name !== undefined || source === undefined) throw new Refusal('invalid', 'Give either name or source');
  await requireValidScript(context, source);
  return { name: null, source, input: redacted };
}
