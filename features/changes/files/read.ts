import { createHash, randomBytes } from 'node:crypto';
import pLimit from 'p-limit';
import { messageOf, Refusal } from '../../../core/common/errors';
import { shorten } from '../../../core/common/text';
import type { Db } from '../../../core/store/db';
import { json, sql } from '../../../core/store/sql';
import { lockIfOpen } from '../../../engine/gate/calls';
import type { Assessment, CallContext, Context, Target } from '../../../engine/gate/operation';
import { MAX_FILE_BYTES } from '../../files';
import { resolveFleet } from '../fleet';
import { type PlannedFile, planFor } from '../plan';
import { procedureFor } from '../procedure';
import { type Change, findChange, isApprovalOf, lockChange, updateChange } from '../records';
import { secretNamesOf } from '../secrets/references';
import { openSecrets } from '../secrets/store';
import { validatePlan, validateProcedure } from '../validate-plan';
import { workOutEdit } from './edit';
import { type FileEdit, MISSING, ownershipScript, readScript } from './scripts';

const CONCURRENT_NODES = 16;

type ReadEdit = { edit: FileEdit; secrets: Record<string, string> };

/** The plan's validation refuses each path that the command policy would not let the user read unasked. */
export async function assessReading({ db, actor }: Context, changeId: number): Promise<Assessment> {
  const change = await findChange(db, actor, changeId);
  await requireUnasked(db, change);
  const fleet = await resolveFleet(db, actor, change.nodeIds, change.plan);
  await validatePlan(db, fleet, change.plan);
  return {
    effect: 'read',
    targets: fleet.targets.filter(({ id }) => planFor(change.plan, id).files?.length),
  };
}

/** Reads the files that a draft edits, and stores the edit of each in place of any earlier one. */
export async function readFiles(context: CallContext, changeId: number): Promise<FileEdit[]> {
  try {
    return await readAndStore(context, changeId);
  } catch (error) {
    // A submission reads the files in the background, so the draft itself must say why no approval came.
    if (context.call && !context.signal.aborted)
      await noteFailure(context, changeId, await context.redact(messageOf(error)));
    throw error;
  }
}

function noteFailure(context: CallContext, changeId: number, stopReason: string): Promise<void> {
  return context.db.transaction(async (tx) => {
    await lockForDiffs(tx, context, changeId);
    await tx.run`delete from change_files where change_id = ${changeId}`;
    await updateChange(tx, changeId, { stopReason });
  });
}

async function readAndStore(context: CallContext, changeId: number): Promise<FileEdit[]> {
  const { db, actor, vault, assessment } = context;
  const { plan, revision, nodeIds } = await findChange(db, actor, changeId);
  // The draft may have been replaced since the gate assessed it.
  await validatePlan(db, await resolveFleet(db, actor, nodeIds, plan), plan);
  const stored = await openSecrets(db, vault, secretNamesOf(plan));
  const perNode = await pLimit(CONCURRENT_NODES).map(
    assessment.targets?.filter(({ id }) => nodeIds.includes(id)) ?? [],
    async (target) => {
      const own = planFor(plan, target.id);
      const read: ReadEdit[] = [];
      for (const file of own.files ?? []) read.push(await readEdit(context, target, file, stored));
      const edits = read.map(({ edit }) => edit);
      validateProcedure('linux', procedureFor({ platform: 'linux', plan: own, targets: [target] }, edits));
      return read;
    },
  );

  await db.transaction(async (tx) => {
    const change = await lockForDiffs(tx, context, changeId);
    if (change.revision !== revision)
      throw new Refusal('conflict', `Change ${changeId} was edited meanwhile`);
    await tx.run`delete from change_files where change_id = ${changeId}`;
    for (const [position, { edit, secrets }] of perNode.flat().entries()) {
      await tx.run`
        insert into change_files (change_id, node_id, position, edit, secrets)
        values (${changeId}, ${edit.nodeId}, ${position}, ${json(edit)}, ${vault.seal(secrets)})`;
    }
    await updateChange(tx, changeId, { stopReason: null });
  });
  return perNode.flat().map(({ edit }) => edit);
}

/** A worker that was frozen can get here long after another attempt has settled its call. */
async function lockForDiffs(tx: Db, { actor, call }: CallContext, changeId: number): Promise<Change> {
  if (call && !(await lockIfOpen(tx, call.id))) throw new Refusal('conflict', 'The call has already ended');
  const change = await lockChange(tx, actor, changeId);
  await requireUnasked(tx, change);
  return change;
}

/** A change is still a draft between its approval and its start. */
async function requireUnasked(db: Db, { id, state }: Change): Promise<void> {
  const asked = await db.first`
    select from approvals where ${isApprovalOf(sql`${id}`)} and (
      state = 'pending' or state = 'approved' and exists (select from calls where id = call_id and status = 'open'))`;
  if (state !== 'draft' || asked)
    throw new Refusal('conflict', `Change ${id} has been submitted, so its diffs stay as they are`);
}

async function readEdit(
  context: CallContext,
  target: Target,
  file: PlannedFile,
  stored: Map<string, string>,
): Promise<ReadEdit> {
  try {
    const place = { path: file.path, key: randomBytes(8).toString('hex') };
    const sudo = !(await run(context, target, ownershipScript(file.path))).ok;
    const { ok, output } = await run(context, target, readScript({ ...place, sudo }, MAX_FILE_BYTES + 1));
    if (!ok)
      throw new Refusal(
        'conflict',
        `It could not be read${sudo ? ' with sudo' : ''}. ${await whyUnread(context, output)}`,
      );
    const { state, text } = parseFile(output, file);
    const { secrets, ...worked } = await workOutEdit(context, text, file, stored);
    const mode = file.mode ?? (state === MISSING ? '644' : state.slice(0, state.indexOf(' ')));
    return { edit: { ...place, ...worked, nodeId: target.id, sudo, state, mode }, secrets };
  } catch (error) {
    throw error instanceof Refusal
      ? new Refusal(error.kind, `${file.path} on ${target.name}: ${error.message}`)
      : error;
  }
}

/** What follows `text:` is the file in base64, in which the redactor would find nothing. */
async function whyUnread({ redact }: Context, output: string): Promise<string> {
  return shorten(await redact(output.replace(/^real: .*/ms, '').trim()), 300);
}

/** The file must be read exactly, so the output bypasses the redaction of `send`. It is never stored or returned. */
async function run(
  context: CallContext,
  target: Target,
  script: string,
): Promise<{ ok: boolean; output: string }> {
  let result = { ok: false, output: '' };
  await context.send(target, async (_, signal) => {
    result = await context.devices.run(target.id, script, { signal, unfiltered: true });
    return { ok: result.ok, text: '' };
  });
  return result;
}

function parseFile(output: string, { path, edits }: PlannedFile): { state: string; text: string } {
  const [, real, state = '', encoded = ''] =
    /^real: (.*)\nstate: (.*)\ntext: ([\w+/=\n]*)/m.exec(output) ?? [];
  const bytes = Buffer.from(encoded, 'base64');
  const text = bytes.toString();
  const faults = [
    !real && 'Its folder does not exist',
    real !== path && `It leads through a link. Edit ${real} instead`,
    state === 'special' && 'It is not a regular file',
    state === MISSING && edits && 'It does not exist. To create it, give `content`',
    bytes.length > MAX_FILE_BYTES && 'It is larger than 1 MB',
    (text.includes('\0') || !bytes.equals(Buffer.from(text))) && 'It is not UTF-8 text',
    state !== MISSING &&
      !state.endsWith(createHash('sha256').update(bytes).digest('hex')) &&
      'It changed while it was read',
  ];
  const fault = faults.find((each) => typeof each === 'string');
  if (fault) throw new Refusal('conflict', fault);
  return { state, text };
}
