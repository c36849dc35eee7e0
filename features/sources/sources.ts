import { z } from 'zod';
import { CREDENTIALS_TOPIC } from '../../core/access/credentials';
import type { Vault } from '../../core/access/vault';
import { Refusal, requireFound } from '../../core/common/errors';
import { basicToken } from '../../core/common/http';
import { id, timestamp } from '../../core/common/schemas';
import type { ObjectEditor } from '../../core/estate/edit-objects';
import { findObject, type ObjectRef, ROOT_ID } from '../../core/estate/objects';
import { publish } from '../../core/store/bus';
import { refuseDuplicate } from '../../core/store/conflicts';
import type { Db } from '../../core/store/db';
import { wake } from '../../core/store/outbox';
import { oldestFirst, type Page, type PageRequest, toPage } from '../../core/store/page';
import { assignments, json, type Sql, sql } from '../../core/store/sql';
import { publishSkills } from '../../engine/gate/stored-skills';
import { syncSummary } from './report';
import {
  type newSource,
  requireUsableSource,
  type SourceChanges,
  type SourceLogin,
  type SourceRef,
  sourceKind,
  sourceSettings,
} from './source-input';

const refuseTakenName = refuseDuplicate('name: another source has this name');

export const sourceView = z.object({
  id,
  name: z.string(),
  kind: sourceKind,
  url: z.string(),
  description: z.string(),
  settings: sourceSettings,
  hasLogin: z.boolean(),
  containerId: id.nullable().describe('Null once the container has been deleted'),
  container: z.string().nullable(),
  syncMinutes: z.int().nullable(),
  nodes: z.int().describe('How many it owns, archived ones included'),
  syncedAt: timestamp.nullable(),
  lastSync: syncSummary.nullable(),
});
export type Source = z.output<typeof sourceView>;

export function selectSources(db: Db, condition: Sql): Promise<Source[]> {
  return db.all<Source>`
    select id, name, kind, url, description, settings, secret is not null as has_login, container_id,
      (select name from objects where objects.id = container_id) as container, sync_minutes, synced_at, last_sync,
      (select count(*) from source_nodes where source_id = sources.id) as nodes
    from sources where ${condition}`;
}

export function isNamed(ref: SourceRef): Sql {
  return sql`lower(${String(ref)}) in (id::text, name)`;
}

export async function listSources(db: Db, page: PageRequest): Promise<Page<Source>> {
  return toPage(await selectSources(db, sql`true ${oldestFirst(sql`id`, page)}`), page);
}

export async function findSource(db: Db, ref: SourceRef): Promise<Source> {
  const [source] = await selectSources(db, isNamed(ref));
  return requireFound(source, `The source "${ref}"`);
}

/**
 * Returns the login only if the URL is still the one that the caller read, because both may have been replaced since.
 */
export async function loginOf(db: Db, vault: Vault, source: Source): Promise<SourceLogin> {
  const row = await db.first<{ login: SourceLogin | null; secret: Buffer | null }>`
    select login, secret from sources where id = ${source.id} and url = ${source.url}`;
  const { login, secret } = requireFound(row, `The source "${source.name}"`);
  return { ...login, ...(secret && vault.open<SourceLogin>(secret)) };
}

export function basicCredentials({ username = '', password }: SourceLogin): string | undefined {
  return password && basicToken(username, password);
}

export async function createSource(editor: ObjectEditor, input: z.output<typeof newSource>): Promise<Source> {
  const { kind, ...fields } = input;
  const created = await editor.db.one<{ id: number }>`
    insert into sources (name, kind, url, description, settings) values (${fields.name}, ${kind}, '', '', '{}')
    returning id`.catch(refuseTakenName);
  return updateSource(editor, created.id, { container: ROOT_ID, ...fields });
}

export async function updateSource(
  editor: ObjectEditor,
  ref: SourceRef,
  changes: SourceChanges,
): Promise<Source> {
  const { db, vault, actor } = editor;
  const source = await findSource(db, ref);
  requireUsableSource(source.kind, changes);
  const { name, url, description, login, container, syncMinutes, ...settings } = changes;
  if (url && source.hasLogin && login === undefined && new URL(url).origin !== new URL(source.url).origin) {
    throw new Refusal('invalid', 'login: the stored login is not sent to another server, so give it again');
  }
  const row = {
    name,
    url: url && new URL(url).href.replace(/\/$/, ''),
    description: description && (await editor.redact(description)),
    settings: json({ ...source.settings, ...settings }),
    containerId: container && (await findContainer(editor, container)),
    ownerId: actor.id,
    syncMinutes,
    ...(login !== undefined && sealed(vault, login)),
  };
  await db.run`update sources set ${assignments(row)} where id = ${source.id}`.catch(refuseTakenName);
  await publish(db, CREDENTIALS_TOPIC);
  await publishSkills(db);
  if (syncMinutes !== undefined) await wake(db, 'sync', source.id);
  return findSource(db, source.id);
}

/** The source's nodes are kept, with no owner. Its links are deleted. */
export async function deleteSource(db: Db, ref: SourceRef): Promise<void> {
  const source = await findSource(db, ref);
  await db.run`delete from sources where id = ${source.id}`;
  await publish(db, CREDENTIALS_TOPIC);
  await publishSkills(db);
  if (source.syncMinutes) await wake(db, 'sync', source.id);
}

/** The redactor looks for every encrypted value, so this includes every form in which a server may echo the login. */
function sealed(vault: Vault, login: SourceLogin | null): { login: string | null; secret: Buffer | null } {
  if (!login) return { login: null, secret: null };
  const { token, password, ...open } = login;
  const secrets = { token, password, bare: token?.split(' ').at(-1), basic: basicCredentials(login) };
  return { login: json(open), secret: vault.seal(secrets) };
}

async function findContainer({ db, actor }: ObjectEditor, ref: ObjectRef): Promise<number> {
  const object = await findObject(db, actor, ref);
  if (object.class !== 'container')
    throw new Refusal('invalid', `container: ${object.name} is not a container`);
  return object.id;
}
