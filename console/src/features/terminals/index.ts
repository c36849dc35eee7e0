import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/terminals', right: 'use-terminal', page: () => import('./TerminalsPage') },
    { path: '/terminals/history', right: 'use-terminal', page: () => import('./HistoryPage') },
    { path: '/terminals/history/:id', right: 'administer', page: () => import('./RecordPage') },
  ],
  nav: [{ label: 'Terminals', to: '/terminals', section: 'estate', order: 40 }],
};
