import type { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { pluralize } from '../../core/common/text';
import { loadReadScope } from '../../core/estate/read-scope';
import type { Assessment, CallContext, Context } from '../gate/operation';
import { readableDocuments } from './documents';
import {
  documentContent,
  editableDocument,
  lockDocument,
  redacted,
  type Saved,
  saveDocumentVersion,
} from './versions';

const MAX_SAVES_PER_RUN = 20;

export const saveRequest = documentContent
  .extend({
    id: id.optional().describe('The document whose whole text this replaces'),
    version: id.optional().describe('With id: the version that you read'),
  })
  .refine(
    (request) => (request.id === undefined) === (request.version === undefined),
    'Give both id and version, or neither',
  );
type SaveRequest = z.output<typeof saveRequest>;

/**
 * A run needs no approval to write a new document, or to rewrite a document that only its user's runs have
 * written.
 */
export async function assessSave(context: Context, request: SaveRequest): Promise<Assessment> {
  if (request.id === undefined) return { effect: 'note' };
  const old = await editableDocument(context, request.id, request.version);
  const byPerson = await context.db.first`
    select from document_versions where document_id = ${old.id} and origin <> 'run' limit 1`;
  if (!byPerson && old.ownerId === context.actor.id) return { effect: 'note' };

  const reason =
    `Replaces the whole text of document ${old.id}, "${old.title}": ${changeIn(old.text, request.text)}. ` +
    `Version ${old.version} is kept. The new one is for those who can read all that ${context.actor.name} can, until a person shares it`;
  return { effect: 'write', needsApproval: true, reason };
}

function changeIn(before: string, after: string): string {
  const onlyIn = (text: string, other: string): number => {
    const others = new Set(other.split('\n'));
    return text.split('\n').filter((line) => !others.has(line)).length;
  };
  return `${pluralize(onlyIn(before, after), 'line')} removed, ${onlyIn(after, before)} added`;
}

export async function saveFromRun(context: CallContext, request: SaveRequest): Promise<Saved> {
  const { db, actor, call } = context;
  const { runId } = requireFound(call, 'The run');
  const [saves = 0] = await db.column<number>`select count(*) from document_versions where run_id = ${runId}`;
  if (saves >= MAX_SAVES_PER_RUN)
    throw new Refusal('too-large', `A run can save ${MAX_SAVES_PER_RUN} times at most`);

  const content = await redacted(context, request);
  const old = request.id === undefined ? undefined : await lockDocument(context, request.id, request.version);
  if (!old) await refuseDuplicateTitle(context, content.title);
  const sight = [
    ...new Set([...(await loadReadScope(db, actor.id, runId)), ...(old && !old.shared ? old.sight : [])]),
  ];
  return saveDocumentVersion(context, old, { ...content, origin: 'run', runId, sight, shared: false });
}

/**
 * Refuses a duplicate title, because a run's text could otherwise be mistaken for the runbook of that name.
 */
async function refuseDuplicateTitle({ db, actor }: Context, title: string): Promise<void> {
  const existing = await db.first<Saved>`
    select documents.id, documents.version from ${readableDocuments(actor)} where lower(title) = lower(${title}) limit 1`;
  if (!existing) return;
  throw new Refusal(
    'conflict',
    `title: document ${existing.id} (version ${existing.version}) has this title. Choose another, or read it and give its id and version to replace it.`,
  );
}
