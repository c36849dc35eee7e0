import type { Feature } from '../../engine/feature';
import { operations } from './routes';
import { skill } from './skill';

export { evaluateScript } from './evaluate';
export { prepareScript, scriptArguments } from './jobs';
export { findScript, requireNoSecret, scriptName } from './library';
export { callableFunctions, stepScript } from './step';
export { startScript } from './tasks';

export const feature = { skill, operations, topics: ['scripts'] } as const satisfies Feature;
