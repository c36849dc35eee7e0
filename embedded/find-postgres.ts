import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  condaInstalls,
  foldersIn,
  installAfterAsking,
  installFromConda,
  onPath,
  programOutput,
} from './programs';

const OLDEST_MAJOR = 14;
const MAJOR_TO_INSTALL = 17;

interface Wanted {
  /** The first program is used to check the version. */
  programs: [string, ...string[]];
  accepts(major: number): boolean;
  /** The version to install if none is found. */
  major: number;
  aptPackage: string;
  problem: string;
}

/** The folder that holds `postgres` and `initdb`. Existing data can be read only by the `major` that made it. */
export function findPostgres(major?: number, oldest = OLDEST_MAJOR): Promise<string> {
  const exact = major ?? (oldest > OLDEST_MAJOR ? oldest : undefined);
  return find({
    programs: ['postgres', 'initdb'],
    accepts: (found) => (major ? found === major : found >= oldest),
    major: major ?? Math.max(oldest, MAJOR_TO_INSTALL),
    aptPackage: exact ? `postgresql-${exact}` : 'postgresql',
    problem: major
      ? `The data folder was made by Postgres ${major}, which is not installed.`
      : `Nocturne needs Postgres ${oldest} or later, or DATABASE_URL set to a running one.`,
  });
}

/** An older `pg_dump` refuses the server, and a newer one writes SQL that the server cannot load again. */
export function findClientTools(major: number): Promise<string> {
  return find({
    programs: ['pg_dump', 'pg_restore', 'psql'],
    accepts: (found) => found === major,
    major,
    aptPackage: `postgresql-client-${major}`,
    problem: `The database runs on Postgres ${major}, whose pg_dump, pg_restore and psql are not installed.`,
  });
}

async function find(wanted: Wanted): Promise<string> {
  const line = installLine(wanted);
  const remedies = [
    () => installFromConda('postgresql', wanted.major),
    () => line && installAfterAsking(line),
  ];
  let bin = await locate(wanted);
  for (const remedy of remedies) {
    if (bin) break;
    await remedy();
    bin = await locate(wanted);
  }
  if (bin) return bin;

  const fix = line
    ? `Run: ${line}`
    : 'Install it with your package manager, or install micromamba and start again.';
  throw new Error(`${wanted.problem} ${fix}`);
}

async function locate({ programs, accepts }: Wanted): Promise<string | undefined> {
  for await (const bin of candidates(programs[0])) {
    if (!programs.every((program) => existsSync(join(bin, program)))) continue;
    const version = await programOutput(join(bin, programs[0]), '--version');
    if (accepts(Number(version.match(/\(PostgreSQL\) (\d+)/)?.[1]))) return bin;
  }
  return undefined;
}

async function* candidates(program: string): AsyncGenerator<string> {
  yield* onPath(program).map((path) => dirname(realpathSync(path)));
  for (const pgConfig of onPath('pg_config')) {
    const bin = await programOutput(pgConfig, '--bindir');
    if (bin) yield bin;
  }
  const packaged = [
    ...foldersIn('/usr/lib/postgresql'),
    ...foldersIn('/usr', 'pgsql-'),
    ...foldersIn('/opt/homebrew/opt', 'postgresql'),
    ...foldersIn('/usr/local/opt', 'postgresql'),
  ];
  yield* packaged.map((folder) => join(folder, 'bin'));
  yield* condaInstalls('postgresql');
}

function installLine({ major, aptPackage }: Wanted): string | undefined {
  if (onPath('apt-get').length > 0) {
    const aptGet = process.getuid?.() === 0 ? 'apt-get' : 'sudo apt-get';
    return `${aptGet} update && ${aptGet} install -y ${aptPackage}`;
  }
  return onPath('brew').length > 0 ? `brew install postgresql@${major}` : undefined;
}
