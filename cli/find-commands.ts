import { existsSync, readdirSync } from 'node:fs';
import { extname, join, parse } from 'node:path';
import type { Command } from 'commander';

const ROOT = join(__dirname, '..');

/** Each file in a `commands` folder defines the command that it is named for. */
export interface CommandFile {
  name: string;
  define(command: Command): void;
}

/** Finds the commands without loading them, so that only the one that is used costs time. */
export function findCommands(): CommandFile[] {
  const features = ['engine', 'features'].flatMap((layer) =>
    readdirSync(join(ROOT, layer)).map((feature) => join(ROOT, layer, feature)),
  );
  return [__dirname, ...features]
    .map((folder) => join(folder, 'commands'))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((file) => join(folder, file)))
    .filter((file) => extname(file) === extname(__filename))
    .map(
      (file): CommandFile => ({
        name: parse(file).name,
        define: (command) => (require(file) as CommandFile).define(command),
      }),
    )
    .sort((a, b) => a.name.localeCompare(b.name));
}
