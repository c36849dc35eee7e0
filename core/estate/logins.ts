import { type Actor, hasRight } from '../access/actor';
import { deleteOwnCredential, getCredential, type Login, saveOwnCredential } from '../access/credentials';
import type { Vault } from '../access/vault';
import { Refusal } from '../common/errors';
import type { Db } from '../store/db';
import { type Sql, sql } from '../store/sql';
import type { ObjectChanges } from './object-input';
import { credentialAt, type EstateObject, findNode, inSubtree, type SshSettings } from './objects';

const MAX_JUMPS = 4;

/** Splits the `ssh` of a request into the login, which is sealed, and the settings, which are not. */
export function splitSsh(
  given: ObjectChanges['ssh'] = {},
  current: SshSettings = {},
): { login?: Login; settings: SshSettings } {
  const {
    port = current.port,
    jumpHostId = current.jumpHostId,
    legacyAlgorithms = current.legacyAlgorithms,
    consoleServer = current.consoleServer,
    username,
    ...secrets
  } = given;
  const settings = { port, jumpHostId: jumpHostId ?? undefined, legacyAlgorithms, consoleServer };
  if (username !== undefined) return { login: { username, ...secrets }, settings };
  if (Object.keys(secrets).length > 0) {
    throw new Refusal('invalid', 'ssh.username: a login is replaced whole, so give its username too');
  }
  return { settings };
}

/** Gives an object its own login, a shared credential or, with a null `credentialId`, the inherited one. */
export async function assignCredential(
  { db, vault, actor }: { db: Db; vault: Vault; actor: Actor },
  objectId: number,
  { login, credentialId }: { login?: Login; credentialId?: number | null },
): Promise<void> {
  if (login && credentialId)
    throw new Refusal('invalid', 'credentialId: give it or a login in ssh, not both');
  if (login) {
    const ownId = await saveOwnCredential(db, vault, objectId, login);
    await db.run`update objects set credential_id = ${ownId} where id = ${objectId}`;
  } else if (credentialId !== undefined) {
    requireAdministrator(actor, 'choose a stored credential');
    if (credentialId !== null) await getCredential(db, credentialId);
    await db.run`update objects set credential_id = ${credentialId} where id = ${objectId}`;
    await deleteOwnCredential(db, objectId);
  }
}

/** The id of the object whose SNMP login applies at a path. */
export function snmpHolderAt(path: Sql): Sql {
  return sql`(
    select held.object_id from snmp_logins held where held.object_id = any(${path})
    order by array_position(${path}, held.object_id) desc limit 1)`;
}

/**
 * Whoever chooses where a login is sent can capture it there. So they must supply the login, or be an admin.
 */
export async function checkNewEndpoint(
  db: Db,
  actor: Actor,
  node: EstateObject,
  login?: Login,
): Promise<void> {
  if (node.credentialId !== null && !login) {
    requireAdministrator(
      actor,
      'point a stored credential at a new address. Give the node its own login in ssh',
    );
  }
  if (await db.first`select from snmp_logins where object_id = any(${node.path})`)
    requireAdministrator(actor, 'point a stored SNMP login at a new address');
  if (await isJumpHost(db, node.id, sql`true`))
    requireAdministrator(actor, 'change how a jump host is reached');
}

/**
 * The platform selects the command policy, and a command that only reads on one platform can write on
 * another.
 */
export function checkNewPlatform(actor: Actor, node: EstateObject, login?: Login): void {
  if (node.credentialId !== null && !login) {
    requireAdministrator(actor, 'change the platform of a node that uses a stored credential');
  }
}

/** Only an admin may move nodes to where they inherit a credential that they did not have. */
export async function checkInheritance(
  db: Db,
  actor: Actor,
  moved: EstateObject,
  parent: EstateObject,
): Promise<void> {
  const snmpHeir = await db.first`
    select from objects
    where class = 'node' and ${inSubtree(moved.id)}
      and ${snmpHolderAt(sql`${parent.path}::integer[] || objects.path[${moved.path.length}:]`)}
        <> coalesce(${snmpHolderAt(sql`objects.path`)}, 0)
    limit 1`;
  if (snmpHeir)
    requireAdministrator(actor, `move a node to where it inherits the SNMP login of ${parent.name}`);

  if (parent.credentialId === null || parent.credentialId === moved.credentialId) return;
  const heir = await db.first`
    select from objects
    where class = 'node' and ${inSubtree(moved.id)}
      and ${credentialAt(sql`objects.path[${moved.path.length}:]`)} is null
    limit 1`;
  if (heir) requireAdministrator(actor, `move a node to where it inherits the credential of ${parent.name}`);
}

/** A tunnel can reach whatever its jump host can, so using one needs `control` on that host. */
export async function checkJumpHost(db: Db, actor: Actor, nodeId: number, jumpHostId: number): Promise<void> {
  await findNode(db, actor, jumpHostId, 'control');
  const chain = await db.column<number>`
    with recursive chain(id, hops) as (
      select ${jumpHostId}::integer, 1
      union all
      select (ssh ->> 'jumpHostId')::integer, hops + 1 from chain join objects using (id)
      where ssh ? 'jumpHostId' and hops <= ${MAX_JUMPS}
    )
    select id from chain`;
  if (chain.includes(nodeId))
    throw new Refusal('invalid', 'ssh.jumpHostId: the node would be reached through itself');
  if (chain.length > MAX_JUMPS)
    throw new Refusal('invalid', `ssh.jumpHostId: at most ${MAX_JUMPS} jump hosts in a row`);
}

/** Whether a node at or below this object is the jump host of a node that meets the condition on `behind`. */
export async function isJumpHost(db: Db, objectId: number, behind: Sql): Promise<boolean> {
  const user = await db.first`
    select from objects behind join objects on objects.id = (behind.ssh ->> 'jumpHostId')::integer
    where behind.ssh ? 'jumpHostId' and ${inSubtree(objectId)} and ${behind} limit 1`;
  return user !== undefined;
}

function requireAdministrator(actor: Actor, action: string): void {
  if (!hasRight(actor, 'administer')) throw new Refusal('forbidden', `Only an administrator may ${action}.`);
}
