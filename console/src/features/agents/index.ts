import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/agents', right: 'use-assistant', page: () => import('./AgentsPage') },
    { path: '/agents/history', right: 'use-assistant', page: () => import('./HistoryPage') },
    { path: '/agents/usage', right: 'use-assistant', page: () => import('./UsagePage') },
    { path: '/agents/new', right: 'use-assistant', page: () => import('./NewAgentPage') },
    { path: '/agents/:id', right: 'use-assistant', page: () => import('./AgentPage') },
    { path: '/agents/:id/edit', right: 'use-assistant', page: () => import('./EditAgentPage') },
  ],
  nav: [{ label: 'Agents', to: '/agents', section: 'automation', order: 40, key: 's' }],
};
