import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { Refusal, requireFound } from '../../../core/common/errors';
import { type CallContext, defineFunction, type Skill } from '../../gate/operation';
import { delegate } from '../../loop/delegation';
import { LOAD_SKILL } from '../../loop/report';
import { loadRun } from '../../loop/runs';

const skillName = z.string().max(64);

export async function guideOf(skill: Skill): Promise<string> {
  return 'guide' in skill ? skill.guide : readFile(join(skill.folder, 'guide.md'), 'utf8');
}

async function guideTo({ db, registry, call }: CallContext, name: string): Promise<string> {
  const { withheld } = await loadRun(db, requireFound(call, 'The run').runId);
  const available = registry.skills.filter((skill) => !withheld.includes(skill.name));
  const skill = available.find((candidate) => candidate.name === name);
  if (skill) return guideOf(skill);
  throw new Refusal(
    'not-found',
    `There is no skill named ${name}. There are: ${available.map((other) => other.name).join(', ')}`,
  );
}

export const loadSkill = defineFunction({
  name: LOAD_SKILL,
  description: "Get a skill's guide, and its functions from your next reply on.",
  input: z.object({ name: skillName }),
  right: 'use-assistant',
  effect: 'read',
  bookkeeping: true,
  handler: (context, { name }) => guideTo(context, name),
});

export const delegateToSkill = defineFunction({
  name: 'delegate-to-skill',
  description:
    'Hand a self-contained job to a helper that has a skill loaded, and get only its answer. Several run side by side.',
  input: z.object({ name: skillName, task: z.string().min(1).max(20_000).describe('It knows nothing else') }),
  right: 'use-assistant',
  effect: 'note',
  handler: async (context, { name, task }) =>
    delegate(context, {
      task,
      instructions: await guideTo(context, name),
      skills: [name],
      model: { slot: 'delegation' },
    }),
});
