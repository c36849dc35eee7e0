import type { Feature } from '../../shell/feature';

// /assets is where the console's own files are served.
export const feature: Feature = {
  routes: [
    { path: '/register', page: () => import('./AssetsPage') },
    { path: '/register/changes', page: () => import('./ChangesPage') },
    { path: '/register/schema', page: () => import('./SchemaPage') },
    { path: '/register/:id', page: () => import('./AssetPage') },
  ],
  nav: [{ label: 'Assets', to: '/register', section: 'estate', order: 50 }],
};
