import type { Feature } from '../../engine/feature';
import { operations } from './routes';
import { mount } from './server/routes';
import { loadMcpSkills } from './skills';

export const feature = { storedSkills: loadMcpSkills, operations, mount } as const satisfies Feature;
