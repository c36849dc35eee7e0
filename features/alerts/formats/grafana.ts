import type { Alert, Format } from '../alert';
import { AlertFields } from '../fields';
import { alertmanager } from './alertmanager';

/** Grafana Alerting embeds an Alertmanager, and adds to its payload. */
export const grafana: Format = {
  name: 'grafana',
  repeats: true,
  split(body) {
    const batch = alertmanager.split(body);
    return { ...batch, read: (item) => markTest(batch.read(item)) };
  },
};

function markTest(alert: Alert): Alert {
  const labels = new AlertFields(alert.details.labels);
  const isTest = labels.first('alertname') === 'TestAlert' && labels.first('instance') === 'Grafana';
  return isTest ? { ...alert, status: 'test' } : alert;
}
