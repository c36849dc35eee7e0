import type { Feature } from '../../shell/feature';
import { RunPartOf } from './PartOf';

export const feature: Feature = {
  routes: [
    { path: '/incidents', page: () => import('./IncidentsPage') },
    { path: '/incidents/:id', page: () => import('./IncidentPage') },
  ],
  nav: [{ label: 'Incidents', to: '/incidents', section: 'problems', order: 10, key: 'd' }],
  RunSection: RunPartOf,
};
