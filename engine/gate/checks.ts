import type { z } from 'zod';
import { type Actor, requireRight } from '../../core/access/actor';
import { objectAllows } from '../../core/access/visibility';
import { Refusal } from '../../core/common/errors';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { normalizeInput } from './normalize-input';
import type { Assessment, AssistantFunction, Context, Operation, Target } from './operation';
import { renameKey, respelledField, TARGET } from './spelling';

const MAX_ISSUES = 5;

/** Zod says only "Invalid input" when a field of several types is left out, such as a node. */
const explainMissingUnion: z.core.$ZodErrorMap = ({ code, input }) =>
  code === 'invalid_union' && input === undefined ? 'This field is required' : undefined;

/** Refuses with a message that names each bad field. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input, { error: explainMissingUnion });
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues
    .slice(0, MAX_ISSUES)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
  throw new Refusal('invalid', issues.join('; '));
}

/**
 * Checks the right and then the input, for people and models alike. Unknown fields are accepted in a call
 * that has an approval: an upgrade may have removed the field, and the approval says what the call does.
 */
export function authorise(
  actor: Actor,
  definition: Operation | AssistantFunction,
  input: unknown,
  hasApproval = false,
): unknown {
  if (definition.right !== 'signed-in') requireRight(actor, definition.right);
  // Operations are only called over HTTP, and the API has already checked their field names.
  if ('effect' in definition && !hasApproval) normalizeInput(definition.input, input);
  return parseInput(definition.input, input);
}

/** As `authorise`, for a call that may use the models' name for its target. An error then uses that name too. */
export function authoriseCall(
  actor: Actor,
  definition: AssistantFunction,
  input: Record<string, unknown>,
  hasApproval = false,
): unknown {
  const field = respelledField(definition.input);
  if (!field || field in input) return authorise(actor, definition, input, hasApproval);
  try {
    return authorise(actor, definition, renameKey(input, TARGET, field), hasApproval);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const asFieldName = new RegExp(`(?<=^|[;:,] )${field}(?=[:,)])`, 'g');
    throw new Refusal(error.kind, error.message.replace(asFieldName, TARGET));
  }
}

export async function assess(
  context: Context,
  { effect }: AssistantFunction,
  input: unknown,
): Promise<Assessment> {
  return typeof effect === 'string' ? { effect } : effect.assess(context, input);
}

export async function requireControl(db: Db, actor: Actor, targets: Target[] = []): Promise<void> {
  const [denied] = await db.column<number>`
    select target from unnest(${idsOf(targets)}::integer[]) as target
    where not ${objectAllows(actor, sql`target`, 'control')} limit 1`;
  const name = targets.find(({ id }) => id === denied)?.name;
  if (name !== undefined)
    throw new Refusal('forbidden', `${actor.name} lacks the right "control" on ${name}`);
}

export function idsOf(targets: Target[] = []): number[] {
  return targets.map(({ id }) => id);
}

/** A call that passed the checks of rights and input, and what it would do. */
export interface ValidatedCall {
  context: Context;
  definition: AssistantFunction;
  input: unknown;
  assessment: Assessment;
  /** A hash of the call, its targets and its command. An approval is valid for one fingerprint only. */
  fingerprint: string;
}
