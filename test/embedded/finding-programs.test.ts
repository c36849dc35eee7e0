import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { findPostgres } from '../../embedded/find-postgres';
import { findTemporal } from '../../embedded/find-temporal';

const original = { ...process.env };
let root: string;

beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'nocturne-'));
  process.env.PATH = join(root, 'bin');
  process.env.XDG_CACHE_HOME = join(root, 'cache');
  jest.spyOn(console, 'error').mockImplementation(() => {});
});
afterEach(() => {
  process.env = { ...original };
  rmSync(root, { recursive: true });
});

function program(path: string, script = '') {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, { mode: 0o755 });
}

function postgresIn(folder: string, major: number) {
  program(`${folder}/postgres`, `echo 'postgres (PostgreSQL) ${major}.1'`);
  program(`${folder}/initdb`);
}

/** A conda that logs its arguments and fills the prefix from `package/`. */
function conda(exitCode: number) {
  program(
    'bin/micromamba',
    `echo "$@" >> ${root}/calls; mkdir "$5"; cp -r ${root}/package "$5/bin"; exit ${exitCode}`,
  );
}

test('PATH comes first, but existing data keeps to the version that made it', async () => {
  postgresIn('bin', 91);
  postgresIn('older', 90);
  program('bin/pg_config', `echo ${root}/older`);
  expect(await findPostgres()).toMatch(/nocturne-\w+\/bin$/);
  expect(await findPostgres(90)).toBe(join(root, 'older'));
});

test('a missing version is installed from conda-forge, once', async () => {
  postgresIn('package', 90);
  conda(0);
  const bin = join(root, 'cache/nocturne/postgresql-90/bin');
  expect([await findPostgres(90), await findPostgres(90)]).toEqual([bin, bin]);
  expect(readFileSync(join(root, 'calls'), 'utf8')).toMatch(/^create .* -c conda-forge postgresql=90\n$/);
});

test('so is Temporal', async () => {
  program('package/temporal');
  conda(0);
  expect(await findTemporal()).toBe(join(root, 'cache/nocturne/temporalio-cli/bin/temporal'));
});

test('an install that broke off is not used, and the error gives the line to run', async () => {
  postgresIn('package', 90);
  conda(1);
  program('bin/brew');
  const { isTTY } = process.stdin;
  process.stdin.isTTY = false;
  await expect(findPostgres(90)).rejects.toThrow(
    'The data folder was made by Postgres 90, which is not installed. Run: brew install postgresql@90',
  );
  process.stdin.isTTY = isTTY;
});
