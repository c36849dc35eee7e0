import type { Actor } from '../../core/access/actor';
import { Refusal } from '../../core/common/errors';
import { describeEndpoints } from '../../core/devices';
import { findNodes, type ObjectRef } from '../../core/estate/objects';
import type { Platform } from '../../core/platforms';
import type { Db } from '../../core/store/db';
import type { FileEdit } from './files/scripts';
import { loadFileEdits } from './files/store';
import { type ChangePlan, checkedNodesOf, editsFiles, planFor, wavesOf } from './plan';
import type { Change, ChangeTarget } from './records';
import { type SecretInfo, secretNamesOf } from './secrets/references';
import { describeSecrets } from './secrets/store';

export interface Fleet {
  targets: ChangeTarget[];
  /** The nodes that checks name. */
  checked: ChangeTarget[];
  secrets: SecretInfo[];
  /** Only a stored change has these, once its files have been read. */
  files?: FileEdit[];
}

/** The nodes that get the same commands: those of one step, or all the nodes of a plan without steps. */
export interface Group {
  /** The start of its fields' names in a message. */
  field: string;
  platform: Platform;
  targets: ChangeTarget[];
  plan: ChangePlan;
}

export async function resolveFleet(
  db: Db,
  actor: Actor,
  refs: ObjectRef[],
  plan: ChangePlan,
): Promise<Fleet> {
  return {
    targets: await resolveTargets(db, actor, refs),
    checked: await resolveTargets(db, actor, checkedNodesOf(plan)),
    secrets: await describeSecrets(db, actor, secretNamesOf(plan)),
  };
}

export async function loadFleet(
  db: Db,
  actor: Actor,
  { id, nodeIds, plan }: Change,
): Promise<Required<Fleet>> {
  return { ...(await resolveFleet(db, actor, nodeIds, plan)), files: await loadFileEdits(db, id) };
}

export function hasUnreadFiles(plan: ChangePlan, { files = [] }: Fleet): boolean {
  return files.length === 0 && editsFiles(plan);
}

async function resolveTargets(db: Db, actor: Actor, refs: ObjectRef[]): Promise<ChangeTarget[]> {
  if (refs.length === 0) return [];
  const nodes = new Map((await findNodes(db, actor, refs)).map((node) => [node.id, node]));
  const endpoints = await describeEndpoints(db, [...nodes.keys()]);
  return [...nodes.values()].map(({ id, name, platform }) => {
    if (!platform) throw new Refusal('invalid', `nodes: No platform is set for ${name}`);
    return { id, name, endpoint: endpoints.get(id), platform };
  });
}

export function groupsOf(plan: ChangePlan, fleet: Fleet): Group[] {
  return (plan.steps ? wavesOf(plan, fleet.targets) : [fleet.targets]).map((targets, index) => {
    const field = plan.steps ? `steps.${index}.` : '';
    const [first] = targets;
    if (!first) throw new Refusal('invalid', `${field}nodes: Give at least one node`);
    const other = targets.find(({ platform }) => platform !== first.platform);
    if (other) {
      const both = `${first.name} is ${first.platform} and ${other.name} is ${other.platform}`;
      throw new Refusal('invalid', `${field}nodes: ${both}. Give each platform its own item in \`steps\``);
    }
    return { field, platform: first.platform, targets, plan: planFor(plan, first.id) };
  });
}

/** Splits a group whose nodes do not all get the same timer. */
export function variantsOf(group: Group): Group[] {
  const lacksShell = ({ id }: ChangeTarget): boolean => group.plan.hosts?.withoutShell.includes(id) ?? false;
  return [false, true]
    .map((lacks) => ({ ...group, targets: group.targets.filter((target) => lacksShell(target) === lacks) }))
    .filter(({ targets }) => targets.length > 0);
}
