import type { Feature } from '../../engine/feature';
import { reconcileAlerts } from './intake';
import { mount } from './routes';
import { operations } from './sender-routes';

export { ALERT_FORMATS } from './formats';
export { matchAlertNodes } from './match-nodes';
export { detailRedactor } from './redact-alerts';
export { authenticateSender } from './routes';

export const feature = {
  operations,
  mount,
  topics: ['alert-senders'],
  upkeep: (context) => reconcileAlerts(context, context.signal),
} as const satisfies Feature;
