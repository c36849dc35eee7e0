// Input for check-sql.test.ts. A comment that starts with "Fails:" gives the message for the line below it.
import type { Db } from '../../../core/store/db';
import { allOf, assignments, joined, Sql, sql } from '../../../core/store/sql';

const COLUMNS = sql`id, name, created_at`;
const ORDERS = { name: sql`name`, age: sql`age` };
const named = (name: string): Sql => sql`name = ${name}`;

export async function correct(db: Db, names: string[], enabled?: boolean) {
  await db.all<{ id: number; name: string; createdAt: Date; note?: string }>`
    select ${COLUMNS} from principals
    where ${allOf(enabled && sql`enabled`, joined(names.map(named), ' or '))}`;
  await db.one<{ total: string; count: number }>`select sum(id::bigint) as total, count(*) from principals`;
  await db.column<string | null>`select email from principals`;
  await db.column<string>`select email from principals where email is not null`;
  await db.run`update principals set ${assignments({ enabled, passwordHash: 'x' })}`;
  return !(await db.first`select from principals`);
}

export async function wrongSql(db: Db, newest: boolean, order: keyof typeof ORDERS) {
  // Fails: syntax error at or near "form"
  await db.run`delete form principals`;
  // Fails: relation "people" does not exist
  await db.defer`delete from people`;
  // Fails: could not determine data type of parameter $1
  await db.prepared.run`select from principals where ${newest} is null`;
  // Fails: column "oldest" does not exist
  await db.all`select id from principals order by ${newest ? sql`id` : sql`oldest`}`;
  // Fails: column "age" does not exist
  await db.all`select id from principals order by ${ORDERS[order]}`;
  // Fails: column "disabled" does not exist
  await db.all`select id from principals where ${allOf(named('x'), newest && sql`disabled`)}`;
  // Fails: column "full_name" of relation "principals" does not exist
  await db.run`update principals set ${assignments({ fullName: 'x' })}`;
}

export async function wrongTypes(db: Db): Promise<{ nickname: string }> {
  // Fails: email is not among the columns
  await db.all<{ id: number; email: string | null }>`select ${COLUMNS} from principals`;
  // Fails: total is typed as number, but numeric arrives as string
  await db.one<{ total: number }>`select sum(id::bigint) as total from principals`;
  // Fails: The value is typed as string, but timestamp with time zone arrives as Date
  await db.column<string>`select created_at from principals`;
  // Fails: ids is typed as number[], but bigint[] arrives as string[]
  await db.one<{ ids: number[] }>`select array_agg(id::bigint) as ids from principals`;
  // Fails: times is typed as { at: Date; }[], but jsonb arrives as JSON, which has no Date
  await db.one<{ times: { at: Date }[] }>`select jsonb_agg(jsonb_build_object('at', now())) as times`;
  // Fails: email is typed as string, but principals.email may be null
  await db.first<{ email: string }>`select email from principals`;
  // Fails: nickname is not among the columns
  return db.one`select name from principals`;
}

function selectWhere(db: Db, condition: Sql) {
  // Fails: column "locked" does not exist
  return db.all`select id from principals where ${condition}`;
}

function selectFrom<Row>(db: Db, table: Sql) {
  // Fails: title is not among the columns
  return db.all<Row>`select * from ${table}`;
}

export async function wrongCallers(db: Db) {
  await selectWhere(db, sql`enabled`);
  await selectWhere(db, sql`locked`);
  await selectFrom<{ enabled: boolean }>(db, sql`principals`);
  await selectFrom<{ title: string }>(db, sql`settings`);
}

export async function tooDynamic(db: Db, table: string) {
  // Fails: The check cannot follow "new Sql([table], [])"
  await db.run`delete from ${new Sql([table], [])}`;
  const conditions = [sql`enabled`];
  conditions.push(sql`locked`);
  // Fails: The check cannot follow "conditions
  await db.all`select id from principals where ${allOf(...conditions)}`;
}
