import type { Skill } from '../../engine/gate/operation';
import { fileWriteFunctions } from './changing';
import { fileReadFunctions } from './reading';

export const skill = {
  name: 'files',
  description: 'Read, search and edit files on Linux nodes, with a diff to approve.',
  folder: __dirname,
  functions: [...fileReadFunctions, ...fileWriteFunctions],
} satisfies Skill;
