import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { gatherEvidence } from '../../core/agent/evidence';
import { FINISH, LOAD_SKILL, report } from '../../core/agent/report';
import { found, Refusal } from '../../core/common/errors';
import { type AssistantFunction, defineFunction } from '../../core/gate/operation';
import { questions } from './questions';
import { readOutput } from './read-output';

const finishIteration = defineFunction({
  name: FINISH,
  description: 'End this run with your conclusion. Call it once you have seen the results that it rests on.',
  input: report,
  right: 'use-assistant',
  effect: 'read',
  bookkeeping: true,
  offeredTo: ['task', 'operator'],
  async handler({ db, actor, call }, { evidence }) {
    if (evidence) await gatherEvidence(db, actor, found(call, 'The run').runId, evidence);
    return 'Recorded.';
  },
});

const loadSkill = defineFunction({
  name: LOAD_SKILL,
  description: "Get a skill's guide, and its functions from your next reply on.",
  input: z.object({ name: z.string().max(64) }),
  right: 'use-assistant',
  effect: 'read',
  bookkeeping: true,
  async handler({ registry }, { name }) {
    const skill = registry.skills.find((candidate) => candidate.name === name);
    if (skill) return readFile(join(skill.folder, 'guide.md'), 'utf8');
    const names = registry.skills.map((candidate) => candidate.name).join(', ');
    throw new Refusal('not-found', `There is no skill named ${name}. There are: ${names}`);
  },
});

/** What a run needs to conduct itself. */
export const functions: AssistantFunction[] = [finishIteration, loadSkill, readOutput, ...questions];
