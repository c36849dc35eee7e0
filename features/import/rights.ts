import { hasRight } from '../../core/access/actor';
import type { ObjectEditor } from '../../core/estate/edit-objects';
import { checkJumpHost, checkNewEndpoint, checkNewPlatform } from '../../core/estate/logins';
import type { EstateObject } from '../../core/estate/objects';
import { atLine } from './containers';
import type { ImportStep } from './plan';

/** Applies the rules for editing an object, but only to the steps that could break them. */
export async function checkEndpoints({ db, actor }: ObjectEditor, steps: ImportStep[]): Promise<void> {
  if (hasRight(actor, 'administer')) return;
  const jumpHostIds = new Set(
    await db.column<number>`select distinct (ssh ->> 'jumpHostId')::integer from objects where ssh ? 'jumpHostId'`,
  );
  const snmpHolderIds = new Set(await db.column<number>`select object_id from snmp_logins`);
  for (const { entry, id, existing, parent, login, rerouted, changes } of steps) {
    const node = { ...(existing ?? parent), id } as EstateObject;
    const usesSnmp = node.path.some((holderId) => snmpHolderIds.has(holderId));
    const isAtRisk = jumpHostIds.has(id) || usesSnmp || (node.credentialId !== null && !login);
    if (rerouted && isAtRisk) await atLine(entry.line, () => checkNewEndpoint(db, actor, node, login));
    if (changes.includes('platform'))
      await atLine(entry.line, async () => checkNewPlatform(actor, node, login));
  }
}

/**
 * Runs after writing, to see chains through new nodes. Every loop includes a jump host, so each jump host is checked
 * once.
 */
export async function checkJumpHosts({ db, actor }: ObjectEditor, steps: ImportStep[]): Promise<void> {
  const checked = new Set<number>();
  for (const { entry, id, existing, row } of steps) {
    const { jumpHostId } = row.ssh;
    if (!jumpHostId || jumpHostId === existing?.ssh.jumpHostId || checked.has(jumpHostId)) continue;
    checked.add(jumpHostId);
    await atLine(entry.line, () => checkJumpHost(db, actor, id, jumpHostId));
  }
}
