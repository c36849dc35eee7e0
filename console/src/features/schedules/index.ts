import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/schedules', right: 'use-assistant', page: () => import('./SchedulesPage') }],
  nav: [{ label: 'Schedules', to: '/schedules', section: 'automation', order: 50 }],
};
