import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { condaInstalls, foldersIn, installAfterAsking, installFromConda, onPath, outputOf } from './programs';

const OLDEST_MAJOR = 14;
const MAJOR_TO_INSTALL = 17;

/** The folder that holds `postgres` and `initdb`. Existing data can be read only by the `major` that made it. */
export async function findPostgres(major?: number): Promise<string> {
  const line = installLine(major);
  const remedies = [
    () => installFromConda('postgresql', major ?? MAJOR_TO_INSTALL),
    () => line && installAfterAsking(line),
  ];
  let bin = await locate(major);
  for (const remedy of remedies) {
    if (bin) break;
    await remedy();
    bin = await locate(major);
  }
  if (bin) return bin;

  const problem = major
    ? `The data folder was made by Postgres ${major}, which is not installed.`
    : `Nocturne needs Postgres ${OLDEST_MAJOR} or later, or DATABASE_URL set to a running one.`;
  const fix = line
    ? `Run: ${line}`
    : 'Install it with your package manager, or install micromamba and start again.';
  throw new Error(`${problem} ${fix}`);
}

async function locate(major?: number): Promise<string | undefined> {
  for await (const bin of candidates()) {
    if (!existsSync(join(bin, 'initdb'))) continue;
    const version = await outputOf(join(bin, 'postgres'), '--version');
    const found = Number(version.match(/\(PostgreSQL\) (\d+)/)?.[1]);
    if (major ? found === major : found >= OLDEST_MAJOR) return bin;
  }
  return undefined;
}

async function* candidates(): AsyncGenerator<string> {
  yield* onPath('postgres').map((program) => dirname(realpathSync(program)));
  for (const pgConfig of onPath('pg_config')) {
    const bin = await outputOf(pgConfig, '--bindir');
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

function installLine(major?: number): string | undefined {
  if (onPath('apt-get').length > 0) {
    const aptGet = process.getuid?.() === 0 ? 'apt-get' : 'sudo apt-get';
    return `${aptGet} update && ${aptGet} install -y ${major ? `postgresql-${major}` : 'postgresql'}`;
  }
  return onPath('brew').length > 0 ? `brew install postgresql@${major ?? MAJOR_TO_INSTALL}` : undefined;
}
