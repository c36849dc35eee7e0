import type { Feature } from '../../shell/feature';
import { HeldCount, HeldRun } from './notices';

export const feature: Feature = {
  routes: [{ path: '/holds', right: 'use-assistant', page: () => import('./HoldsPage') }],
  Status: HeldCount,
  RunSection: HeldRun,
};
