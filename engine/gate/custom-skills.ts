import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf, Refusal } from '../../core/common/errors';
import { textOfFile } from '../../core/common/utf8';
import { splitFrontMatter } from '../../core/common/yaml';
import { parseInput } from './checks';
import type { Skill } from './operation';

const MAX_SKILLS = 100;
const MAX_GUIDE_BYTES = 64 * 1024;
const MAX_FRONT_MATTER_LENGTH = 2000;
const ADVICE = 'the front matter is not YAML. Put quotes around a value that holds a colon';

const header = z.object({ description: z.string().trim().min(1).max(200) });

/** Loads users' own skills: each subfolder of `folder` with a guide.md. These skills have no functions. */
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
      return {
        name,
        description: descriptionIn(readGuide(join(own, 'guide.md'))),
        folder: own,
        functions: [],
      };
    } catch (error) {
      throw new Refusal('invalid', `The skill ${own}: ${messageOf(error)}`);
    }
  });
}

function readGuide(guide: string): string {
  if (!existsSync(guide)) throw new Error('it has no guide.md');
  if (statSync(guide).size > MAX_GUIDE_BYTES) throw new Error('guide.md is larger than 64 KiB');
  return textOfFile('guide.md', readFileSync(guide));
}

/** The `description` of a guide's front matter, or else its first line. */
export function descriptionIn(text: string): string {
  const { document: fields, fault, length, body } = splitFrontMatter(text);
  if (length > MAX_FRONT_MATTER_LENGTH)
    throw new Refusal('too-large', 'guide.md: the front matter is longer than 2,000 characters');
  if (fault) throw new Refusal('invalid', `guide.md, line ${fault.line}: ${ADVICE}`);
  const [firstLine = ''] = body.split('\n', 1);
  const description = fields.get('description') ?? fields.get('Description') ?? firstLine.replace(/^#+/, '');
  return parseInput(header, { description }).description;
}
