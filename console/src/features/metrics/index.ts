import type { Feature } from '../../shell/feature';

// /metrics is where Prometheus scrapes Nocturne itself.
export const feature: Feature = {
  routes: [
    { path: '/data', page: () => import('./MetricsPage') },
    { path: '/data/:id', page: () => import('./MetricPage') },
  ],
  nav: [{ label: 'Metrics', to: '/data', section: 'estate', order: 30, key: 'm' }],
};
