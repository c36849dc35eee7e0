import { z } from 'zod';
import { hasRight } from '../../core/access/actor';
import { Refusal, requireFound } from '../../core/common/errors';
import type { ObjectEditor } from '../../core/estate/edit-objects';
import { type EstateObject, findObject, holdsRoot, objectRef, ROOT_ID } from '../../core/estate/objects';
import { findParent, lockTree, moveObject } from '../../core/estate/tree';
import { PLATFORMS } from '../../core/platforms';
import { createRedactor } from '../../core/redact';
import { recordAudit } from '../../engine/gate/audit';
import { atLine, Containers } from './containers';
import { findExisting, isElsewhere, withoutUnreachable } from './existing';
import { Remarks, refuseAt } from './inventory';
import type { LinkedEntry } from './jump-hosts';
import { type ImportStep, type Planner, planImport } from './plan';
import { inventoryFormat, readInventory, requireNodes } from './read';
import { checkEndpoints, checkJumpHosts } from './rights';
import { reserveIds, writeImport } from './write';

export const importOptions = z.object({
  format: inventoryFormat.optional().describe('Recognised from the text unless given'),
  parent: objectRef.optional().describe('The container for new nodes; the root unless given'),
  credential: z
    .string()
    .min(1)
    .max(255)
    .optional()
    .describe('A stored credential, for nodes without a login'),
  move: z.boolean().default(false).describe('Move existing nodes to the containers that the file gives'),
  dryRun: z.boolean().default(false).describe('Report what would happen, and change nothing'),
});
type ImportOptions = z.output<typeof importOptions>;

const importedNode = z.object({
  line: z.int(),
  action: z.enum(['create', 'update', 'none']),
  changes: z.array(z.string()).describe('For an update, the fields that differ'),
  name: z.string(),
  address: z.string(),
  port: z.int(),
  platform: z.enum(PLATFORMS).nullable(),
  container: z.string().nullable().describe('For a new or moved node, its path below the parent'),
  aliases: z.array(z.string()),
  tags: z.array(z.string()),
  jumpHost: z.string().nullable(),
  username: z.string().nullable().describe('Set when the file gives a login with a password'),
});

export const importReport = z.object({
  format: inventoryFormat,
  dryRun: z.boolean(),
  created: z.int(),
  updated: z.int(),
  unchanged: z.int(),
  containers: z.array(z.string()).describe('The containers that were created'),
  notes: z.array(z.object({ line: z.int(), count: z.int(), text: z.string() })),
  nodes: z.array(importedNode),
});
export type ImportReport = z.output<typeof importReport>;

/** Thrown to roll the transaction back. A dry run does all the work, so it fails exactly where the import would. */
class DryRun {
  constructor(readonly report: ImportReport) {}
}

const MANY_NODES = 100;

/** Imports the whole file or nothing of it. */
export async function importInventory(
  editor: ObjectEditor,
  text: string,
  options: ImportOptions,
): Promise<ImportReport> {
  const parent = await findImportParent(editor, options);
  const remarks = new Remarks();
  const { format, entries: listed } = readInventory(text, options.format, remarks);
  const entries = await withoutUnreachable(editor.db, editor.actor, listed, remarks);
  requireNodes(entries, format, remarks);
  const redact = redactorFor(editor, listed);
  try {
    return await editor.db.transaction(async (db) => {
      await lockTree(db);
      const inside = { ...editor, db, redact };
      const containers = new Containers(inside, await findParent(db, editor.actor, parent.id, 'node'));
      const steps = await planAll(inside, entries, containers, remarks, options);
      await checkEndpoints(inside, steps);
      await writeImport(inside, steps);
      await checkJumpHosts(inside, steps);
      await moveNodes(inside, steps);

      const nodes = steps.map(describe);
      const count = (action: string): number => nodes.filter((node) => node.action === action).length;
      const totals = { format, created: count('create'), updated: count('update'), unchanged: count('none') };
      const { dryRun } = options;
      const report = { ...totals, dryRun, containers: containers.created, notes: remarks.notes(), nodes };
      if (dryRun) throw new DryRun(report);
      const details = { ...totals, parentId: parent.id };
      const targets = steps
        .filter(({ existing, changes }) => !existing || changes.length > 0)
        .map(({ id, entry }) => ({ id, name: entry.name }));
      await recordAudit(db, {
        userId: editor.actor.id,
        operation: 'import-nodes',
        targets,
        result: 'done',
        details,
      });
      // Until autovacuum runs, Postgres would plan the matching of alerts to nodes for the old table size.
      if (totals.created >= MANY_NODES) await db.run`analyze objects`;
      return report;
    });
  } catch (error) {
    if (error instanceof DryRun) return error.report;
    throw error;
  }
}

function findImportParent({ db, actor }: ObjectEditor, { parent }: ImportOptions): Promise<EstateObject> {
  if (parent === undefined && !holdsRoot(actor, 'modify')) {
    throw new Refusal('forbidden', `parent: name a container on which ${actor.name} has the right "modify"`);
  }
  return findObject(db, actor, parent ?? ROOT_ID, 'modify');
}

/** The file's own passwords are not stored yet, so the server's redactor would miss them in a description. */
function redactorFor({ vault, redact }: ObjectEditor, entries: LinkedEntry[]): ObjectEditor['redact'] {
  const secrets = new Set(
    entries.flatMap((entry) => [entry.password ?? [], entry.enablePassword ?? []].flat()),
  );
  const own = createRedactor({ key: vault.derive('placeholders'), secrets: [...secrets] });
  return (text) => redact(secrets.size > 0 ? own.redact(text) : text);
}

async function findCredential(
  { db, actor }: ObjectEditor,
  ref: string | undefined,
): Promise<Planner['credential']> {
  if (ref === undefined) return undefined;
  if (!hasRight(actor, 'administer')) {
    throw new Refusal('forbidden', 'Only an administrator may choose a stored credential.');
  }
  const credential = await db.first<{ id: number; username: string }>`
    select id, username from credentials where owner_id is null and (lower(name) = lower(${ref}) or id::text = ${ref})
    order by id::text = ${ref} limit 1`;
  return requireFound(credential, `The credential "${ref}"`);
}

export async function planAll(
  editor: ObjectEditor,
  entries: LinkedEntry[],
  containers: Containers,
  remarks: Remarks,
  options: Partial<Pick<ImportOptions, 'credential' | 'move'>>,
): Promise<ImportStep[]> {
  const { db, actor } = editor;
  const existingOf = await findExisting(db, actor, entries);
  const freshIds = (await reserveIds(db, entries.length - existingOf.size)).reverse();
  const ids = new Map(entries.map((entry) => [entry, existingOf.get(entry)?.id ?? freshIds.pop()]));
  const credential = await findCredential(editor, options.credential);
  const planner: Planner = { ...editor, remarks, credential, idOf: (entry) => ids.get(entry) as number };

  const steps: ImportStep[] = [];
  const moves = (entry: LinkedEntry): boolean =>
    Boolean(options.move) && isElsewhere(existingOf.get(entry), entry);
  await containers.prepare(entries.filter((entry) => !existingOf.has(entry) || moves(entry)));
  for (const { line, name, parent } of containers.foundDeeper)
    remarks.note(line, `The container ${name} was found in ${parent}, and is used`);
  for (const entry of entries) {
    const existing = existingOf.get(entry);
    if (existing && !existing.isAllowed) {
      refuseAt(
        entry.line,
        `the name ${entry.name} is taken by a node that ${actor.name} may not modify`,
        'forbidden',
      );
    }
    const parent = existing ? undefined : await containers.of(entry);
    if (parent) await containers.checkParent(parent, 'node', entry.line);
    const destination = moves(entry) ? await containers.of(entry) : undefined;
    steps.push(await planImport(planner, entry, { existing, parent, destination }));
  }
  remarks.refuseIfAnyProblem();
  return steps;
}

/** Runs after writing, so that the rules for a move see the logins that the nodes now have. */
async function moveNodes({ db, actor }: ObjectEditor, steps: ImportStep[]): Promise<void> {
  for (const { entry, id, destination } of steps) {
    if (destination)
      await atLine(entry.line, async () =>
        moveObject(db, actor, await findObject(db, actor, id), destination.id),
      );
  }
}

function describe({ entry, existing, destination, row, changes }: ImportStep): z.output<typeof importedNode> {
  const edit = changes.length > 0 ? 'update' : 'none';
  return {
    line: entry.line,
    action: existing ? edit : 'create',
    changes,
    name: entry.name,
    address: row.address,
    port: row.ssh.port ?? 22,
    platform: row.platform,
    container: existing && !destination ? null : (entry.containers ?? []).join('/'),
    aliases: row.aliases,
    tags: row.tags,
    jumpHost: entry.jumpHost?.name ?? null,
    username: (entry.password && entry.username) || null,
  };
}
