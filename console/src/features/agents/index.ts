import { Bot } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/agents', page: () => import('./AgentsPage') },
    { path: '/agents/history', page: () => import('./HistoryPage') },
    { path: '/agents/usage', page: () => import('./UsagePage') },
    { path: '/agents/new', page: () => import('./NewAgentPage') },
    { path: '/agents/:id', page: () => import('./AgentPage') },
    { path: '/agents/:id/edit', page: () => import('./EditAgentPage') },
  ],
  nav: [
    {
      label: 'Agents',
      to: '/agents',
      icon: Bot,
      group: 'Automation',
      order: 30,
      key: 's',
      right: 'use-assistant',
    },
  ],
};
