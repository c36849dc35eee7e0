import type { Feature } from '../../engine/feature';
import { loadResourceSkills } from './functions/resources';
import { operations } from './routes';
import { skill } from './skill';

export const feature = { skill, storedSkills: loadResourceSkills, operations } as const satisfies Feature;
