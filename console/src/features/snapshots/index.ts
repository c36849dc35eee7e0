import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/what-changed', right: 'use-assistant', page: () => import('./WhatChangedPage') }],
  nav: [{ label: 'What changed', to: '/what-changed', section: 'changes', order: 10, key: 'c' }],
};
