import { Sunrise } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/handover', page: () => import('./HandoverPage') }],
  nav: [{ label: 'Handover', to: '/handover', icon: Sunrise, group: 'On call', order: 5 }],
};
