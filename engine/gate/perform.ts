import { Refusal } from '../../core/common/errors';
import { findObject } from '../../core/estate/objects';
import type { Db } from '../../core/store/db';
import { type AuditEntry, recordAudit } from './audit';
import { assess, authorise, requireControl } from './checks';
import { changesBetween, nameOf } from './field-changes';
import type { Assessment, AssistantFunction, Context, Operation } from './operation';
import { type Fields, isFields, resourceOf } from './resource';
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
  const { assessment, audited, handle } = await prepare(context, definition, input);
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
    const describe =
      audited && isAdministrative(definition)
        ? await watchResource({ ...context, db }, definition, isFields(input) ? input : {})
        : undefined;
    const output = await handle(db);
    const resultId = operation?.auditedOnResult?.(output);
    const targets = resultId ? [await findObject(db, context.actor, resultId)] : changed;
    if (audited) await recordAudit(db, { ...entry, ...(await describe?.(output)), targets, result: 'done' });
    return output;
  };
  return definition.remote ? handleAndAudit(context.db) : context.db.transaction(handleAndAudit);
}

/** Whether it changes how Nocturne is set up. The rest is a user's own work, which may be private. */
function isAdministrative(definition: Operation | AssistantFunction): boolean {
  const { right, route } = definition;
  return (
    right === 'administer' ||
    right === 'manage-operators' ||
    'auditedOn' in definition ||
    'auditedOnResult' in definition ||
    route?.path.startsWith('/v1/tokens') === true
  );
}

/** Reads the operation's resource. The function that it returns reads it again, and says what has changed. */
async function watchResource(
  context: Context,
  definition: Operation | AssistantFunction,
  input: Fields,
): Promise<(output: unknown) => Promise<Pick<AuditEntry, 'subject' | 'changes' | 'effect'>>> {
  const { db, redact } = context;
  const { method, status, path = '' } = definition.route ?? {};
  const resource = resourceOf(context, definition, input, (reader, request) =>
    perform(context, reader, request),
  );
  // Otherwise the change of another admin could fall between the two reads.
  if (resource && method !== 'POST') await db.serialize(`resource ${resource.key}`);
  const before = await resource?.read();

  return async (output) => {
    const after = await resource?.read(output, before);
    // Of a new resource only the given fields are listed, and of a deleted one only the plain ones.
    const was = after
      ? before
      : only(before, ([, value]) => method === 'DELETE' && ![value].flat().some(isFields));
    const is = before ? after : only(after, ([field]) => field in input && !path.includes(`:${field}`));
    const changes = await changesBetween(was, is, redact);
    const name = nameOf(after ?? before);
    const onlyTests = definition.remote && method === 'POST' && !status;
    return { subject: name && (await redact(name)), changes, effect: onlyTests ? undefined : 'write' };
  };
}

function only(fields: Fields = {}, keep: (entry: [string, unknown]) => boolean): Fields {
  return Object.fromEntries(Object.entries(fields).filter(keep));
}

async function prepare(
  context: Context,
  definition: Operation | AssistantFunction,
  input: unknown,
): Promise<Prepared> {
  if ('effect' in definition) return prepareFunction(context, definition, input);
  return {
    audited: definition.audited ?? true,
    handle: (db) => definition.handler({ ...context, db }, input),
  };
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
