import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

export const SOURCE_FOLDERS = [
  'bench',
  'cli',
  'client',
  'lab',
  'workers',
  'workflows',
  'api',
  'activities',
  'features',
  'engine',
  'core',
  'embedded',
  'temporal',
];

export function filesIn(...folders: string[]): string[] {
  return folders
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .sort();
}
