import { Refusal } from '../../core/common/errors';
import { findObject } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { recordAudit } from './audit';
import { assess, authorise, requireControl } from './checks';
import type { Assessment, AssistantFunction, Context, Operation } from './operation';
import { sendRead } from './send';

interface Prepared {
  assessment?: Assessment;
  audited: boolean;
  handle(db: Db): Promise<unknown>;
}

/** Performs a user's direct call. It checks rights and writes an audit row, but needs no approval. */
export async function perform(
  context: Context,
  definition: Operation | AssistantFunction,
  rawInput: unknown,
): Promise<unknown> {
  const input = authorise(context.actor, definition, rawInput);
  const { assessment, audited, handle }: Prepared =
    'effect' in definition
      ? await prepareFunction(context, definition, input)
      : {
          audited: definition.audited ?? true,
          handle: (db) => definition.handler({ ...context, db }, input),
        };
  if (definition.route?.method === 'GET') return handle(context.db);

  const entry = {
    userId: context.actor.id,
    operation: definition.name,
    assessment,
    details: withoutText(input),
  };
  const handleAndAudit = async (db: Db): Promise<unknown> => {
    const operation = 'effect' in definition ? undefined : definition;
    const changed = await operation?.auditedOn?.({ ...context, db }, input);
    const output = await handle(db);
    const resultId = operation?.auditedOnResult?.(output);
    const targets = resultId ? [await findObject(db, context.actor, resultId)] : changed;
    if (audited) await recordAudit(db, { ...entry, targets, result: 'done' });
    return output;
  };
  return definition.remote ? handleAndAudit(context.db) : context.db.transaction(handleAndAudit);
}

async function prepareFunction(
  context: Context,
  definition: AssistantFunction,
  input: unknown,
): Promise<Prepared> {
  const assessment = await assess(context, definition, input);
  if (assessment.effect === 'dangerous') throw new Refusal('forbidden', `Blocked: ${assessment.reason}`);
  if (assessment.needsApproval)
    throw new Refusal('forbidden', `This needs approval, so it goes through a run. ${assessment.reason}`);
  if (assessment.effect === 'write') {
    if (definition.remote)
      throw new Refusal('forbidden', 'A change to a device goes through a run and its approval');
    await requireControl(context.db, context.actor, assessment.targets);
  }
  const send = sendRead(context);
  return {
    assessment,
    audited: true,
    handle: (db) => definition.handler({ ...context, db, assessment, send }, input),
  };
}

const HARMLESS_FIELDS = ['name', 'username', 'class', 'state', 'rights', 'outcome', 'ids', 'permission'];

/**
 * Free text may contain a secret, so the audit keeps only numbers, flags and names. Other values become "…".
 */
function withoutText(input: unknown): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(input ?? {}).map(([field, value]) => {
      const harmless =
        typeof value === 'number' || typeof value === 'boolean' || HARMLESS_FIELDS.includes(field);
      return [field, harmless ? value : '…'];
    }),
  );
}
