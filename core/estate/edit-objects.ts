import type { Actor } from '../access/actor';
import { CREDENTIALS_TOPIC } from '../access/credentials';
import type { Vault } from '../access/vault';
import { Refusal } from '../common/errors';
import { publish } from '../store/bus';
import { refuseDuplicate } from '../store/conflicts';
import type { Db } from '../store/db';
import { assignments, json, sql } from '../store/sql';
import { type Deletion, keepAlarmsAndEvents } from './keep-history';
import {
  assignCredential,
  checkJumpHost,
  checkNewEndpoint,
  checkNewPlatform,
  isJumpHost,
  splitSsh,
} from './logins';
import type { NewObject, ObjectChanges } from './object-input';
import {
  type EstateObject,
  findObject,
  holdsRoot,
  inSubtree,
  type ObjectClass,
  ROOT_ID,
  type SshSettings,
} from './objects';
import { forgetReachability } from './reachability';
import { findParent, lockTree, moveObject } from './tree';

export interface ObjectEditor {
  db: Db;
  vault: Vault;
  actor: Actor;
  redact(text: string): Promise<string>;
}

export async function createObject(editor: ObjectEditor, input: NewObject): Promise<{ id: number }> {
  const { class: objectClass, name, parentId = ROOT_ID, ...rest } = input;
  if (objectClass === 'node' && !input.address) throw new Refusal('invalid', 'address: a node needs one');

  if (input.parentId === undefined && !holdsRoot(editor.actor, 'modify')) {
    throw new Refusal(
      'forbidden',
      `parentId: name a container on which ${editor.actor.name} has the right "modify"`,
    );
  }

  return changeTree(editor.db, async (tx) => {
    const parent = await findParent(tx, editor.actor, parentId, objectClass);
    const { id } = await tx.one<{ id: number }>`
      insert into objects (id, class, name, parent_id, path, managed) overriding system value
      select id, ${objectClass}, ${name}, ${parent.id}, ${parent.path}::integer[] || id, ${parent.managed}
      from cast(nextval(pg_get_serial_sequence('objects', 'id')) as integer) as id
      returning id`;
    await applyChanges({ ...editor, db: tx }, await findObject(tx, editor.actor, id), rest);
    return { id };
  });
}

/**
 * Fields that are left out keep their values, also within `ssh`. A new `parentId` moves the whole subtree.
 */
export function updateObject(editor: ObjectEditor, objectId: number, changes: ObjectChanges): Promise<void> {
  return changeTree(editor.db, async (tx) => {
    const object = await findObject(tx, editor.actor, objectId, 'modify');
    await applyChanges({ ...editor, db: tx }, object, changes);
    if (changes.parentId !== undefined && changes.parentId !== object.parentId) {
      await moveObject(tx, editor.actor, await findObject(tx, editor.actor, objectId), changes.parentId);
    }
  });
}

/** `beforeDelete` lets features keep what they know about the objects. */
export function deleteObject(
  db: Db,
  actor: Actor,
  objectId: number,
  recursive: boolean,
  beforeDelete: (tx: Db, deletion: Deletion) => Promise<void>,
): Promise<void> {
  return changeTree(db, async (tx) => {
    const object = await findObject(tx, actor, objectId, 'modify');
    if (object.id === ROOT_ID) throw new Refusal('invalid', 'The root container cannot be deleted');
    const child = await tx.first`select from objects where parent_id = ${object.id} limit 1`;
    if (child && object.class === 'container' && !recursive) {
      throw new Refusal(
        'conflict',
        `${object.name} is not empty. Set recursive to delete what it holds too.`,
      );
    }
    if (await isJumpHost(tx, object.id, sql`${object.id} <> all(behind.path)`)) {
      throw new Refusal('conflict', `${object.name} is, or holds, a jump host that is still in use`);
    }
    const objectIds = await tx.column<number>`select id from objects where ${inSubtree(object.id)}`;
    const deletion = { objectIds, parentId: object.parentId ?? ROOT_ID };
    await keepAlarmsAndEvents(tx, deletion, actor);
    await beforeDelete(tx, deletion);
    await tx.run`delete from objects where ${inSubtree(object.id)}`;
    await publish(tx, CREDENTIALS_TOPIC);
  });
}

function changeTree<Result>(db: Db, change: (tx: Db) => Promise<Result>): Promise<Result> {
  return db
    .transaction(async (tx) => {
      await lockTree(tx);
      return change(tx);
    })
    .catch(refuseDuplicate('name: this name is taken'));
}

async function applyChanges(
  editor: ObjectEditor,
  object: EstateObject,
  changes: ObjectChanges,
): Promise<void> {
  const { db, actor } = editor;
  const { name, address, platform, managed, credentialId, responsibleIds } = changes;
  const { login, settings } = splitSsh(changes.ssh, object.ssh);
  refuseForeignFields(object.class, changes, settings);

  if (settings.jumpHostId && settings.jumpHostId !== object.ssh.jumpHostId) {
    await checkJumpHost(db, actor, object.id, settings.jumpHostId);
  }
  const rerouted = routeOf(object.address, object.ssh) !== routeOf(address ?? object.address, settings);
  if (object.class === 'node' && rerouted) await checkNewEndpoint(db, actor, object, login);
  if (platform && platform !== object.platform) checkNewPlatform(actor, object, login);
  await assignCredential(editor, object.id, { login, credentialId });

  const fields = {
    name,
    address,
    platform,
    aliases: changes.aliases && distinct(changes.aliases),
    tags: changes.tags && distinct(changes.tags),
    description: changes.description && (await editor.redact(changes.description)),
    ssh: json(settings),
  };
  await db.run`update objects set ${assignments(fields)} where id = ${object.id}`;
  if (managed !== undefined) await setManaged(db, object, managed);
  const pollsElsewhere = object.address !== null && (rerouted || changes.ssh?.consoleServer);
  if (pollsElsewhere || managed === false) await forgetReachability(db, inSubtree(object.id));
  if (responsibleIds) await setResponsible(db, object.id, responsibleIds);
}

/** Managing a node takes it out of the archive. Managing its container does not. */
async function setManaged(db: Db, object: EstateObject, managed: boolean): Promise<void> {
  if (managed && object.class === 'node')
    await db.run`update objects set archived_at = null where ${inSubtree(object.id)}`;
  await db.run`update objects set managed = ${managed} and archived_at is null where ${inSubtree(object.id)}`;
}

/** A key that changes when the settings would send a login to another endpoint, or with weaker algorithms. */
export function routeOf(
  address: string | null,
  { port = 22, jumpHostId, legacyAlgorithms = false }: SshSettings,
): string {
  return [address?.toLowerCase(), port, jumpHostId, legacyAlgorithms].join(' ');
}

function refuseForeignFields(objectClass: ObjectClass, changes: ObjectChanges, settings: SshSettings): void {
  const { address, platform, ssh, credentialId } = changes;
  const foreign = {
    node: {},
    container: { address, platform, ...settings },
    interface: { platform, ssh, credentialId },
  }[objectClass];
  const [field] = Object.entries(foreign).find(([, value]) => value !== undefined) ?? [];
  if (field) throw new Refusal('invalid', `${field}: ${objectClass}s have none`);
}

function distinct(labels: string[]): string[] {
  return [...new Map(labels.map((label) => [label.toLowerCase(), label])).values()];
}

async function setResponsible(db: Db, objectId: number, principalIds: number[]): Promise<void> {
  await db.run`delete from responsible_users where object_id = ${objectId}`;
  const stored = await db.column<number>`
    insert into responsible_users (object_id, principal_id, position)
    select ${objectId}, id, array_position(${principalIds}::integer[], id) from principals
    where id = any(${principalIds}) and kind <> 'operator'
    returning principal_id`;
  const unknown = principalIds.find((principalId) => !stored.includes(principalId));
  if (unknown) throw new Refusal('invalid', `responsibleIds: there is no user or group ${unknown}`);
}
