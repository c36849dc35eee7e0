import { createHash } from 'node:crypto';
import { pluralize } from '../../core/common/text';
import type { ObjectEditor } from '../../core/estate/edit-objects';
import { findParent, lockTree } from '../../core/estate/tree';
import { compare, type NodeSyncOutcome } from './compare';
import { type LocalNode, loadLoginTest, loadNodes, matchSourceNodes } from './match';
import { Notes, type SyncChange, type SyncReport } from './report';
import type { Snapshot } from './snapshot';
import { compareLinks, storeLinks } from './store-links';
import { archiveNodes, storeNodes } from './store-nodes';

const SUSPICIOUS_SHARE = 0.2;
const MAX_PROBLEMS = 5;

export interface Sync {
  sourceId: number;
  containerId: number;
  snapshot: Snapshot;
  adopt: boolean;
  /** Make the changes that would otherwise be held. */
  confirmed: boolean;
}

/** A token that lost a permission, or a mistyped filter, looks the same as devices that were deleted. */
function isSuspicious(missing: number, before: number): boolean {
  return missing > 0 && (missing === before || missing > Math.max(1, before * SUSPICIOUS_SHARE));
}

/** Brings the estate in line with a snapshot. Call it in a transaction. */
export async function applySnapshot(editor: ObjectEditor, sync: Sync): Promise<SyncReport> {
  const { db, actor } = editor;
  const { sourceId, containerId, snapshot, confirmed } = sync;
  const isPartial = snapshot.problems.length > 0;
  await lockTree(db);
  const container = await findParent(db, actor, containerId, 'node');
  const locals = await loadNodes(db, containerId);
  const matches = matchSourceNodes(snapshot.nodes, locals, sync);
  const notes = new Notes();
  const inheritsLogin = await loadLoginTest(db, containerId);
  const { outcomes, risky } = compare(snapshot.nodes, locals, matches, { notes, confirmed, inheritsLogin });
  await storeNodes(editor, sourceId, container, outcomes);

  const listed = new Set(matches.values());
  const live = locals.filter((local) => local.sourceId === sourceId && local.wasManaged === null);
  const missing = live.filter((local) => !listed.has(local));
  const doubtsNodes = isPartial || isSuspicious(missing.length, live.length);
  if (doubtsNodes) risky.push(...missing.map(({ name }) => `${name}: archive`));
  const archived = doubtsNodes && !confirmed ? [] : missing;
  await archiveNodes(
    db,
    archived.map(({ id }) => id),
  );

  const links = await compareLinks(db, sourceId, snapshot);
  const doubtsLinks = (doubtsNodes && missing.length > 0) || isSuspicious(links.removed, links.before);
  if (doubtsLinks && !isPartial && links.removed > 0)
    risky.push(`Remove ${pluralize(links.removed, 'link')}`);
  const keepsLinks = isPartial || (doubtsLinks && !confirmed);
  await storeLinks(db, sourceId, links.fresh, keepsLinks ? [] : links.stale);

  const held = confirmed ? [] : risky;
  return {
    outcome: isPartial ? 'partial' : 'complete',
    problems: snapshot.problems.slice(0, MAX_PROBLEMS),
    listed: snapshot.nodes.length,
    ...changesOf(outcomes, archived),
    linksAdded: links.added,
    linksRemoved: keepsLinks ? 0 : links.removed,
    notes: notes.all(),
    held,
    heldCount: held.length,
    confirmation: held.length > 0 ? digestOf(held) : null,
  };
}

function digestOf(held: string[]): string {
  return createHash('sha256').update(JSON.stringify(held.toSorted())).digest('hex').slice(0, 16);
}

function changesOf(
  outcomes: NodeSyncOutcome[],
  archived: LocalNode[],
): Pick<SyncReport, 'changes' | 'created' | 'updated' | 'archived' | 'restored'> {
  const changes = [
    ...archived.map(({ name }): SyncChange => ({ node: name, action: 'archive', details: [] })),
    ...outcomes.flatMap(changeOf),
  ];
  const count = (wanted: SyncChange['action']): number =>
    changes.filter(({ action }) => action === wanted).length;
  return {
    created: count('create'),
    updated: count('update'),
    archived: count('archive'),
    restored: count('restore'),
    changes,
  };
}

function changeOf({ local, fields, details }: NodeSyncOutcome): SyncChange | [] {
  const node = fields.name;
  if (!local) return { node, action: 'create', details };
  if (local.archived) return { node, action: 'restore', details };
  if (local.sourceId === null) return { node, action: 'update', details: ['adopted', ...details] };
  return details.length > 0 ? { node, action: 'update', details } : [];
}
