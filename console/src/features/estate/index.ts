import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [
    { path: '/objects', page: () => import('./EstatePage') },
    { path: '/objects/:id/:tab?', page: () => import('./ObjectPage') },
    { path: '/alarms', page: () => import('./AlarmsPage') },
    { path: '/alarms/:id', page: () => import('./AlarmPage') },
  ],
  nav: [
    { label: 'Objects', to: '/objects', section: 'estate', order: 10, key: 'e' },
    { label: 'Alarms', to: '/alarms', section: 'problems', order: 20, key: 'l' },
  ],
};
