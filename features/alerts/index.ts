import type { Feature } from '../../engine/feature';
import { reconcileAlerts } from './intake';
import { mount } from './routes';

export const feature = {
  mount,
  upkeep: (context) => reconcileAlerts(context, context.signal),
} as const satisfies Feature;
