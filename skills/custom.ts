import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { z } from 'zod';
import { messageOf, Refusal } from '../core/common/errors';
import { parseInput } from '../core/gate/checks';
import type { Skill } from '../core/gate/operation';

const MAX_SKILLS = 100;
const MAX_GUIDE_BYTES = 64 * 1024;

const header = z.object({ description: z.string().trim().min(1).max(200) });

/** Users' own skills: each folder in `folder` that holds a guide.md. They teach; they bring no functions. */
export function loadCustomSkills(folder: string, taken: string[]): Skill[] {
  const names = readdirSync(folder)
    .filter((name) => !name.startsWith('.') && statSync(join(folder, name)).isDirectory())
    .sort();
  if (names.length > MAX_SKILLS)
    throw new Refusal('too-large', `${folder} holds more than ${MAX_SKILLS} skills`);
  return names.map((name) => {
    const own = join(folder, name);
    try {
      if (!/^[\w-]{1,64}$/.test(name))
        throw new Error('name the folder with letters, digits and dashes only');
      if (taken.includes(name)) throw new Error('a built-in skill or function has this name');
      return { name, description: describe(join(own, 'guide.md')), folder: own, functions: [] };
    } catch (error) {
      throw new Refusal('invalid', `The skill ${own}: ${messageOf(error)}`);
    }
  });
}

/** The `description` of the guide's front matter, or else its first line. */
function describe(guide: string): string {
  if (!existsSync(guide)) throw new Error('it has no guide.md');
  if (statSync(guide).size > MAX_GUIDE_BYTES) throw new Error('guide.md is larger than 64 KiB');
  const text = readFileSync(guide, 'utf8').trim();
  if (text.includes('\0')) throw new Error('guide.md is not UTF-8 text');
  const [, frontMatter] = /^---\s*\n(.*?)\r?\n---/s.exec(text) ?? [];
  const firstLine = text
    .split(/[\r\n]/, 1)
    .join()
    .replace(/^#+/, '');
  return parseInput(header, frontMatter ? parse(frontMatter) : { description: firstLine }).description;
}
