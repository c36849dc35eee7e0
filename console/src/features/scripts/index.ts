import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/scripts', right: 'use-assistant', page: () => import('./ScriptsPage') },
    { path: '/scripts/new', right: 'use-assistant', page: () => import('./NewScriptPage') },
    { path: '/scripts/library/:name', right: 'use-assistant', page: () => import('./ScriptPage') },
    { path: '/scripts/host-commands', right: 'administer', page: () => import('./HostCommandsPage') },
  ],
  nav: [{ label: 'Scripts', to: '/scripts', section: 'automation', order: 60 }],
};
