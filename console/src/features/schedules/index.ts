import { CalendarClock } from 'lucide-react';
import type { Feature } from '../../shell/feature';

export const feature: Feature = {
  routes: [{ path: '/schedules', page: () => import('./SchedulesPage') }],
  nav: [
    {
      label: 'Schedules',
      to: '/schedules',
      icon: CalendarClock,
      group: 'Automation',
      order: 40,
      right: 'use-assistant',
    },
  ],
};
