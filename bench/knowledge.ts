import { ApiClient } from '../cli/client';
import { logInToServer } from '../cli/client/connection';
import type { Database } from '../core/store/db';
import { PASSWORD, report, startServers, startSubject, timed } from './support';

const SAMPLES = 5;

function textOf(length: number): string {
  return Array.from({ length }, (_, n) => `Check interface port${n} for errors.\n`)
    .join('')
    .slice(0, length);
}

/** A user who is not an admin, so that each search also checks what they may read. */
async function addViewer(admin: ApiClient): Promise<ApiClient> {
  await admin.call('create-user', { username: 'viewer', password: PASSWORD, rights: ['use-assistant'] });
  const { token } = await logInToServer(admin.server, 'viewer', PASSWORD);
  return new ApiClient(admin.server, token);
}

/** Copies the first document until there are `count`. Each copy also gets a word of its own. */
async function fillTo(db: Database, count: number): Promise<void> {
  await db.run`
    with added as (insert into documents (version) select 1 from generate_series((select count(*) + 1 from documents), ${count}) returning id),
    versions as (
      insert into document_versions
      select id, 1, title, text, length, format, origin, author_id, run_id, sight, named, shared
      from added, document_versions where document_id = 1)
    insert into document_passages
    select id, start, text, words, vector || to_tsvector('runbooks', 'site' || id) from added, document_passages where document_id = 1`;
  await db.run`analyze`;
}

export async function run(): Promise<void> {
  const { env, db } = await startServers();
  const { client } = await startSubject(() => ({}), env);
  const viewer = await addViewer(client);
  for (const length of [4000, 200_000]) {
    const document = { title: 'Ports', text: textOf(length) };
    await report(`Save ${length} characters`, SAMPLES, () =>
      timed(() => client.call('create-document', document)),
    );
  }
  for (const count of [100, 10_000]) {
    await fillTo(db, count);
    for (const query of ['site50', 'interface errors site50'])
      await report(`Search ${count} documents for "${query}"`, SAMPLES, () =>
        timed(() => viewer.call('search-documents', { query })),
      );
    await report(`List ${count} documents`, SAMPLES, () => timed(() => viewer.call('list-documents')));
  }
}
