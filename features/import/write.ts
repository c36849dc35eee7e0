import { CREDENTIALS_TOPIC, sealLogin } from '../../core/access/credentials';
import type { ObjectEditor } from '../../core/estate/edit-objects';
import { forgetReachability } from '../../core/estate/reachability';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import { json, type Sql, sql } from '../../core/store/sql';
import type { ImportStep } from './plan';

/** Reserves ids for new nodes, so that one can be the jump host of another in the same statement. */
export function reserveIds(db: Db, count: number): Promise<number[]> {
  return db.column<number>`select nextval(pg_get_serial_sequence('objects', 'id')) from generate_series(1, ${count})`;
}

/** Uses a few SQL statements, however many nodes there are. */
export async function writeImport(editor: ObjectEditor, steps: ImportStep[]): Promise<void> {
  const { db } = editor;
  const created = steps.filter(({ existing }) => !existing);
  const updated = steps.filter(({ changes }) => changes.length > 0);
  await db.run`
    insert into objects (id, class, name, parent_id, path, managed,
      address, platform, aliases, tags, description, ssh, credential_id) overriding system value
    select given.id, 'node', given.name, parent.id, parent.path || given.id, parent.managed,
      given.address, given.platform, given.aliases, given.tags, given.description, given.ssh, "assignedCredentialId"
    from ${rowsOf(created)} join objects parent on parent.id = "parentId"`;
  await db.run`
    update objects set address = given.address, platform = given.platform, aliases = given.aliases,
      tags = given.tags, description = given.description, ssh = given.ssh, credential_id = "assignedCredentialId"
    from ${rowsOf(updated)} where objects.id = given.id`;
  await saveLogins(editor, steps);

  const reroutedIds = updated.filter(({ rerouted }) => rerouted).map(({ id }) => id);
  if (reroutedIds.length > 0) await forgetReachability(db, sql`objects.id = any(${reroutedIds})`);
}

function rowsOf(steps: ImportStep[]): Sql {
  const rows = steps.map(({ id, entry, parent, row }) => ({
    ...row,
    id,
    name: entry.name,
    parentId: parent?.id,
  }));
  return sql`jsonb_to_recordset(${json(rows)}) as given(id integer, name text, "parentId" integer, address text,
    platform text, aliases text[], tags text[], description text, ssh jsonb, "assignedCredentialId" integer)`;
}

async function saveLogins({ db, vault }: ObjectEditor, steps: ImportStep[]): Promise<void> {
  const logins = steps.flatMap(({ id, login }) => (login ? { id, login } : []));
  if (logins.length === 0) return;
  await db.run`
    with saved as (
      insert into credentials (owner_id, username, secret)
      select * from unnest(
        ${logins.map(({ id }) => id)}::integer[],
        ${logins.map(({ login }) => login.username)}::text[],
        ${logins.map(({ login }) => sealLogin(vault, login))}::bytea[])
      on conflict (owner_id) do update set username = excluded.username, secret = excluded.secret, updated_at = now()
      returning id, owner_id)
    update objects set credential_id = saved.id from saved where objects.id = owner_id`;
  await publish(db, CREDENTIALS_TOPIC);
}
