import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/approvals', page: () => import('./ApprovalsPage') },
    { path: '/approvals/:id', page: () => import('./ApprovalPage') },
    { path: '/questions', right: 'use-assistant', page: () => import('./QuestionsPage') },
  ],
};
