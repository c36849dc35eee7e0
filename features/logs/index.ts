import type { Feature } from '../../engine/feature';
import { groupOldBlocks } from './blocks';
import { mount } from './intake-routes';
import { pruneListeners } from './retention';
import { operations } from './routes';
import { pruneLogs } from './segments';
import { skill } from './skill';

export { analyzePatterns, patternsRequest } from './patterns';

export const feature = {
  skill,
  operations,
  mount,
  retention: [pruneLogs, pruneListeners],
  upkeep: groupOldBlocks,
  async startWithApi(services) {
    const { Listeners } = await import('./intake/listeners.js');
    const listeners = new Listeners(services);
    return () => listeners.stop();
  },
} as const satisfies Feature;
