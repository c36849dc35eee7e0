import { Refusal } from '../common/errors';
import { recordAudit } from './audit';
import { assess, authorise, requireControl } from './checks';
import type { Assessment, AssistantFunction, CallContext, Context, Operation } from './operation';
import { sendRead } from './send';

/** A person's own call. It needs rights and leaves an audit row, but nobody else has to approve it. */
export async function perform(
  context: Context,
  definition: Operation | AssistantFunction,
  rawInput: unknown,
): Promise<unknown> {
  const input = authorise(context.actor, definition, rawInput);
  const assessment = 'effect' in definition ? await assessOwnCall(context, definition, input) : undefined;

  const handle = (db: Context['db']): Promise<unknown> => {
    const callContext: CallContext = { ...context, db, send: sendRead(context) };
    return definition.handler(callContext, input);
  };
  if (definition.route?.method === 'GET') return handle(context.db);

  const handleAndAudit = async (db: Context['db']): Promise<unknown> => {
    const output = await handle(db);
    if (!('audited' in definition)) {
      const details = withoutText(input);
      await recordAudit(db, {
        userId: context.actor.id,
        operation: definition.name,
        assessment,
        result: 'done',
        details,
      });
    }
    return output;
  };
  return definition.remote ? handleAndAudit(context.db) : context.db.transaction(handleAndAudit);
}

async function assessOwnCall(
  context: Context,
  definition: AssistantFunction,
  input: unknown,
): Promise<Assessment> {
  const assessment = await assess(context, definition, input);
  if (assessment.effect === 'dangerous') throw new Refusal('forbidden', `Blocked: ${assessment.reason}`);
  if (assessment.effect === 'write') {
    if (definition.remote)
      throw new Refusal('forbidden', 'A change to a device goes through a run and its approval');
    await requireControl(context.db, context.actor, assessment.targets);
  }
  return assessment;
}

const HARMLESS_FIELDS = ['name', 'username', 'class', 'state', 'rights'];

/** Free text may hold a secret, so the audit keeps numbers, flags and names, and only notes the other fields. */
function withoutText(input: unknown): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(input ?? {}).map(([field, value]) => {
      const harmless =
        typeof value === 'number' || typeof value === 'boolean' || HARMLESS_FIELDS.includes(field);
      return [field, harmless ? value : '…'];
    }),
  );
}
