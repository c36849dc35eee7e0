import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/event-rules', right: 'administer', page: () => import('./RulesPage') },
    { path: '/event-rules/firings', right: 'administer', page: () => import('./FiringsPage') },
    { path: '/event-rules/actions', right: 'administer', page: () => import('./ActionsPage') },
    { path: '/event-rules/templates', right: 'administer', page: () => import('./TemplatesPage') },
    { path: '/events/:id', right: 'administer', page: () => import('./ExplanationPage') },
  ],
  nav: [{ label: 'Event rules', to: '/event-rules', section: 'automation', order: 70, covers: ['/events'] }],
};
