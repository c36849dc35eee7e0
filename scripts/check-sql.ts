// Checks every query, and the type of its rows, against a migrated Postgres. See docs/development.md.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { DatabaseError } from 'pg';
import { API } from 'typescript/sync';
import { Database } from '../core/store/db';
import { migrate } from '../core/store/migrate';
import { startPostgres } from '../embedded';
import { CREATE_WORK_TABLES } from '../features/backup/carry-over';
import { Code, locationOf, TooDynamic } from './sql/code';
import { compare } from './sql/compare';
import { Schema } from './sql/schema';
import { findQueries, statementsOf } from './sql/statements';

/** Benchmarks make tables of their own. */
const NOT_CHECKED = /^bench\//;

const { values: options } = parseArgs({
  args: process.argv.slice(3),
  options: { project: { type: 'string', default: 'tsconfig.json' }, database: { type: 'string' } },
});

async function checkQueries(code: Code, schema: Schema): Promise<void> {
  const queries = findQueries(code);
  let forms = 0;
  for (const query of queries) {
    const problems = new Set<string>();
    try {
      for (const statement of statementsOf(code, query)) {
        forms++;
        try {
          const columns = await schema.describe(statement.text);
          for (const problem of compare(code.checker, statement, columns)) problems.add(problem);
        } catch (error) {
          if (!(error instanceof DatabaseError)) throw error;
          const near = statement.text.slice(Math.max(0, Number(error.position ?? 0) - 40)).slice(0, 100);
          problems.add(`Postgres says: ${error.message}, in "${near.replace(/\s+/g, ' ').trim()}".`);
        }
      }
    } catch (error) {
      if (!(error instanceof TooDynamic)) throw error;
      problems.add(error.message);
    }
    for (const problem of problems) console.log(`${locationOf(query)}: ${problem}`);
    if (problems.size > 0) process.exitCode = 1;
  }
  console.log(`Checked ${queries.length} queries in ${forms} forms.`);
}

async function checkProject(databaseUrl: string): Promise<void> {
  const db = Database.open(databaseUrl);
  await migrate(db).finally(() => db.close());
  const schema = await Schema.open(databaseUrl, CREATE_WORK_TABLES);
  const compiler = new API();
  try {
    const [project] = compiler.createSnapshot({ openProjects: [resolve(options.project)] }).getProjects();
    if (!project) throw new Error(`${options.project} is not a TypeScript project.`);
    const files = project.program.getRootFileNames().filter((file) => !NOT_CHECKED.test(relative('.', file)));
    await checkQueries(new Code(project, files), schema);
  } finally {
    compiler.close();
    await schema.close();
  }
}

async function main(): Promise<void> {
  if (options.database) return checkProject(options.database);
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-sql-'));
  try {
    const postgres = await startPostgres(folder);
    await checkProject(postgres.url).finally(() => postgres.stop());
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

void main();
