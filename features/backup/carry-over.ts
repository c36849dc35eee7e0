import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { revokeTokens } from '../../engine/revocation/tokens';
import { stopWorkOf } from '../../engine/runs/stop';

/** The tables that a restore copies from the database that it replaces, with the columns that it needs. */
export const REPLACED_ACCESS = {
  principals: '*',
  memberships: '*',
  grants: '*',
  objects: 'id, created_at',
  tokens: '*',
  identities: '*',
  sign_on_provider: 'issuer',
  sign_on_mappings: '*',
  slack_links: '*',
  restores: 'epoch, backup_taken_at',
};

/** The temporary tables that the queries below use. `npm run check:sql` makes them too. */
export const CREATE_WORK_TABLES = [
  ...Object.keys(REPLACED_ACCESS).map(
    (table) => `create temporary table replaced_${table} on commit drop as select * from ${table} limit 0`,
  ),
  'create temporary table known on commit drop as select id, name, kind, created_at from principals limit 0',
].join(';\n');

export interface CarriedOver {
  /** One sentence for each revocation. Null if there was no earlier database of this installation to read. */
  carriedOver: string[] | null;
  tokensSuspended: number;
}

/**
 * Revokes again all access that was revoked in the replaced database. It never grants any. The rows of that database
 * are in temporary tables, each named `replaced_` plus the table's name.
 */
export async function carryOverRevocations(tx: Db, restoreId: number, takenAt: Date): Promise<CarriedOver> {
  const sharedUntil = await loadReplaced(tx, restoreId, takenAt);
  const carriedOver = sharedUntil && [
    ...(await carryOverPrincipals(tx)),
    ...(await carryOverRights(tx)),
    ...(await carryOverLinks(tx, sharedUntil)),
    ...(await carryOverTokens(tx, sharedUntil)),
  ];
  await tx.run`update restores set replaced_access = null where replaced_access is not null`;

  // If the replaced database diverged before the backup was taken, it does not know all later revocations.
  const nobodyKnows = !sharedUntil || sharedUntil < takenAt;
  // Enabling a user again, also with `reset-admin`, must not silently bring back old tokens.
  await tx.run`
    update tokens set suspended = true where rights is distinct from '{send-alerts}'
      and (${nobodyKnows} or user_id in (select id from principals where not enabled))`;
  return { carriedOver, tokensSuspended: await tx.run`select from tokens where suspended` };
}

/**
 * Returns the time until which both databases share their history, or null if they are from different installations.
 */
async function loadReplaced(tx: Db, restoreId: number, takenAt: Date): Promise<Date | null> {
  await tx.runScript(CREATE_WORK_TABLES);
  for (const table of Object.keys(REPLACED_ACCESS)) {
    await tx.runScript(`
      insert into replaced_${table} select copied.*
      from restores restore, jsonb_populate_recordset(null::${table}, nullif(restore.replaced_access -> '${table}', 'null')) copied
      where restore.id = ${restoreId};
      analyze replaced_${table}`);
  }
  // The built-in account is made with the installation, so its creation time tells installations apart.
  const [sharedUntil = null] = await tx.column<Date>`
    select least(${takenAt}::timestamptz,
      (select min(backup_taken_at) from replaced_restores where epoch not in (select epoch from restores)),
      (select min(backup_taken_at) from restores where epoch not in (select epoch from replaced_restores)))
    from principals join replaced_principals using (id, created_at) where principals.built_in`;
  if (!sharedUntil) return null;

  // Ids are used again after a restore, so a row is the same only if its creation time is too.
  await tx.run`insert into known select id, name, kind, created_at from principals where created_at <= ${sharedUntil}`;
  return sharedUntil;
}

async function carryOverPrincipals(tx: Db): Promise<string[]> {
  const deleted = sql`id in (select id from known where (id, created_at) not in (select id, created_at from replaced_principals))`;
  const groups = await tx.column<string>`
    delete from principals where kind = 'group' and ${deleted} returning format('The group %s stays deleted.', name)`;
  // The backup's runs and tasks may refer to a user who was deleted since, so the account stays, disabled.
  const users = await tx.all<{ id: number; name: string; wasDeleted: boolean }>`
    update principals set enabled = false, password_hash = case when not ${deleted} then password_hash end
    where ${deleted} or (enabled and (id, created_at) in (select id, created_at from replaced_principals where not enabled))
    returning id, name, ${deleted} as was_deleted`;
  for (const { id } of users) await stopWorkOf(tx, id);
  const passwords = await tx.column<string>`
    update principals set password_hash = later.password_hash, password_changed_at = later.password_changed_at
    from replaced_principals later
    where (later.id, later.created_at) = (principals.id, principals.created_at)
      and later.password_hash is distinct from principals.password_hash
      and coalesce(later.password_changed_at, '-infinity') >= coalesce(principals.password_changed_at, '-infinity')
    returning format('%s keeps the password that was set later.', principals.name)`;
  return [
    ...groups,
    ...users.map(({ name, wasDeleted }) =>
      wasDeleted ? `The user ${name} was deleted, and is disabled.` : `The user ${name} stays disabled.`,
    ),
    ...passwords,
  ];
}

async function carryOverRights(tx: Db): Promise<string[]> {
  const rights = await tx.column<string>`
    with narrowed as (
      select id, principals.rights as before, array(
        select kept from unnest(later.rights) kept where kept = any(principals.rights) or 'administer' = any(principals.rights)
      ) as after
      from principals left join replaced_principals later using (id, created_at)
      where id in (select id from known) and not coalesce('administer' = any(later.rights), false))
    update principals set rights = after from narrowed where narrowed.id = principals.id and not before <@ after
    returning format('%s does not get back these rights: %s.', name,
      array_to_string(array(select unnest(before) except select unnest(after) order by 1), ', '))`;
  const memberships = await tx.column<string>`
    delete from memberships using known person, known team
    where (person.id, team.id) = (user_id, group_id)
      and (user_id, group_id) not in (select user_id, group_id from replaced_memberships)
    returning format('%s stays out of the group %s.', person.name, team.name)`;
  // A grant that was deleted with its object was not revoked, so it is restored with the object.
  const grants = await tx.column<string>`
    with lost as (
      select principal_id, object_id, later.rights as after, known.name as holder, objects.name as object
      from grants join known on known.id = principal_id join objects on objects.id = object_id
      join replaced_objects kept on (kept.id, kept.created_at) = (objects.id, objects.created_at)
      left join replaced_grants later using (principal_id, object_id)
      where later.rights is null or not grants.rights <@ (later.rights || '{read}')
    ), removed as (
      delete from grants where (principal_id, object_id) in (select principal_id, object_id from lost where after is null)
    ), reduced as (
      update grants set rights = array(select unnest(rights) intersect select unnest(after) union select 'read') from lost
      where (lost.principal_id, lost.object_id) = (grants.principal_id, grants.object_id) and after is not null)
    select format('%s does not get back the rights on %s that were removed.', holder, object) from lost`;
  return [...rights, ...memberships, ...grants];
}

/** Carries over revocations of access through other systems: single sign-on and Slack. */
async function carryOverLinks(tx: Db, sharedUntil: Date): Promise<string[]> {
  await tx.run`
    update identities set valid_until = later.valid_until from replaced_identities later
    where (later.issuer, later.subject) = (identities.issuer, identities.subject) and later.valid_until is not null`;
  const providers = await tx.column<string>`
    delete from sign_on_provider where issuer not in (select issuer from replaced_sign_on_provider)
    returning format('Single sign-on through %s stays off.', issuer)`;
  const mappings = await tx.column<string>`
    delete from sign_on_mappings using known
    where known.id = group_id and (claim, group_id) not in (select claim, group_id from replaced_sign_on_mappings)
    returning format('The claim "%s" no longer gives the group %s.', claim, name)`;
  const links = await tx.column<string>`
    delete from slack_links using known
    where known.id = user_id and slack_links.created_at <= ${sharedUntil}
      and (member, user_id) not in (select member, user_id from replaced_slack_links)
    returning format('The Slack link of %s stays removed.', name)`;
  return [...providers, ...mappings, ...links];
}

async function carryOverTokens(tx: Db, sharedUntil: Date): Promise<string[]> {
  const same = sql`(later.id, later.created_at) = (tokens.id, tokens.created_at)`;
  const { revoked } = await revokeTokens(
    tx,
    sql`created_at <= ${sharedUntil} and not exists (select from replaced_tokens later where ${same})`,
  );
  await tx.run`update tokens set suspended = true from replaced_tokens later where ${same} and later.suspended`;
  const rotated = await tx.column<string>`
    update tokens set hash = later.hash, rotated_at = later.rotated_at from replaced_tokens later
    where ${same} and later.rotated_at > coalesce(tokens.rotated_at, '-infinity')
    returning format('The token "%s" keeps the secret that it was given later.', tokens.name)`;
  return [
    ...revoked.map(({ name, username }) => `The token "${name}" of ${username} stays revoked.`),
    ...rotated,
  ];
}
