import type { Feature } from '../../engine/feature';
import type { Skill } from '../../engine/gate/operation';
import { checkPath } from './check-path';
import { compareNodes } from './compare-nodes';
import { faultsSeen } from './faults';
import { findSuspects } from './find-suspects';

export { suspectReport } from './find-suspects';

const skill = {
  name: 'diagnosis',
  description: 'Find the cause of a broken path or a failed service.',
  folder: __dirname,
  functions: [findSuspects, checkPath, compareNodes],
} satisfies Skill;

export const feature = { skill, faultsSeen } as const satisfies Feature;
