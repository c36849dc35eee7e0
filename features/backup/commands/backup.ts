import { statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { printResult } from '../../../cli/client/output';
import { dataOption } from '../../../cli/server/options';
import { exitWhenInterrupted } from './archive/interrupt';
import { givenPassphrase, passphraseOption } from './archive/passphrase';

interface Options {
  data: string;
  passphraseFile?: string;
  replace?: true;
  json?: true;
}

const NO_KEY =
  "Warning: this database's secret key is missing or wrong, so the backup holds none, and cannot bring back stored credentials by itself. If you have the key, set NOCTURNE_SECRET_KEY or name its folder with --data, and back up again.";

export function define(command: Command): void {
  command
    .description('write the database and its secret key to one file; Nocturne may be running')
    .argument('[path]', 'a file, or a folder in which to create a file named after the current time', '.')
    .addOption(dataOption())
    .addOption(passphraseOption())
    .option('--replace', 'overwrite the file if it exists')
    .option('--json', 'print JSON')
    .action(async (path: string, options: Options) => {
      exitWhenInterrupted();
      const passphrase = givenPassphrase(options.passphraseFile);
      const file = fileAt(resolve(path), options);
      const { takeBackup } = await import('./archive/take.js');
      const { bytes, takenAt, hasKey } = await takeBackup(
        { env: process.env, dataDir: options.data },
        file,
        passphrase,
      );
      const encrypted = passphrase !== undefined;
      const caution = encrypted
        ? 'It is encrypted.'
        : `It has no passphrase: whoever reads it can read ${hasKey ? 'the stored credentials' : 'the data'}.`;
      if (!hasKey) console.error(NO_KEY);
      printResult(
        options,
        { file, bytes, takenAt, encrypted, hasKey },
        `Wrote ${file} (${(bytes / 1e6).toFixed(1)} MB). ${caution}`,
      );
    });
}

function fileAt(path: string, { replace }: Options): string {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (existing?.isDirectory()) {
    return join(path, `nocturne-${new Date().toISOString().replace(/[-:]|\.\d+/g, '')}.backup`);
  }
  if (existing && !existing.isFile()) throw new Error(`${path} is not a regular file`);
  if (existing && !replace) throw new Error(`${path} exists. Choose another name, or give --replace.`);
  if (!statSync(dirname(path), { throwIfNoEntry: false }))
    throw new Error(`There is no folder ${dirname(path)}`);
  return path;
}
