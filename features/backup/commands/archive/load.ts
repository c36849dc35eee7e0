import { randomBytes } from 'node:crypto';
import { escapeLiteral } from 'pg';
import { missingMigrations } from '../../../../core/store/migrate';
import { REPLACED_ACCESS } from '../../carry-over';
import type { Manifest } from './archive';
import type { Chunks } from './tools';

const DISCONNECT_OTHERS = `
  select pg_terminate_backend(pid, 5000) from pg_stat_activity
  where datname = current_database() and backend_type = 'client backend' and pid <> pg_backend_pid()
    and pg_has_role(usesysid, 'usage');`;

/**
 * Every new connection reads `restores`, so with that table locked none gets in before the commit, and after
 * it the epoch keeps old processes out. The first round only clears the way for the lock.
 */
const SHUT_OUT_OTHERS = `
  ${DISCONNECT_OTHERS}
  do $$ begin if to_regclass('restores') is not null then lock table restores; end if; end $$;
  select pg_stat_clear_snapshot();
  ${DISCONNECT_OTHERS}`;

const ACCESS_AS_JSON = Object.entries(REPLACED_ACCESS)
  .map(
    ([table, columns]) =>
      `'${table}', (select jsonb_agg(copied) from (select ${columns} from ${table}) copied)`,
  )
  .join(', ');

/**
 * Copies who may do what, once nobody can change it any more. If an earlier restore was killed before it applied
 * its own copy, that copy is the later state. An empty or damaged database gives none.
 */
const COPY_ACCESS = `
  create temporary table replaced (access jsonb) on commit drop;
  do $$ begin
    insert into replaced select coalesce(
      (select nullif(to_jsonb(restores) -> 'replaced_access', 'null') from restores where not quarantined order by id desc limit 1),
      jsonb_build_object(${ACCESS_AS_JSON}));
  exception when undefined_table or undefined_column or data_corrupted then null;
  end $$;`;

/** The schema itself and its extensions may belong to another role, and stay. */
const EMPTY_THE_SCHEMA = `
  do $$
  declare
    statement text;
  begin
    foreach statement in array array(
      select format('drop %s if exists %s cascade', type, identity)
      from pg_depend member, pg_identify_object(classid, objid, 0)
      where refclassid = 'pg_namespace'::regclass and refobjid = 'public'::regnamespace
        and type not in ('extension', 'default acl')
        and not exists (select from pg_depend where (classid, objid, deptype) = (member.classid, member.objid, 'e'))
      order by type <> 'table')
    loop
      execute statement;
    end loop;
  end $$;`;

/**
 * One transaction that replaces the data, brings it up to date and begins a new epoch.
 * Its `commit` comes last, so a dump that breaks off changes nothing.
 */
export async function* loadingScript(manifest: Manifest, dump: Chunks): AsyncGenerator<Buffer | string> {
  yield `begin; set client_min_messages = error; ${SHUT_OUT_OTHERS} ${COPY_ACCESS} ${EMPTY_THE_SCHEMA}\n`;
  yield* dump;
  yield `\nreset all; set client_min_messages = error; set client_encoding = 'UTF8';\n`;
  for (const { name, text } of await missingMigrations(manifest)) {
    yield `${text}\n;insert into migrations (name) values (${escapeLiteral(name)});\n`;
  }
  const epoch = randomBytes(4).toString('hex');
  yield `insert into restores (epoch, backup_taken_at, replaced_access)
    values ('${epoch}', ${escapeLiteral(manifest.takenAt)}, (select access from pg_temp.replaced));
    analyze;
    commit;\n`;
}
