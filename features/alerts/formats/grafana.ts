import type { Alert, Endpoint, Format, SetupStep } from '../alert';
import { AlertFields } from '../fields';
import { alertmanager } from './alertmanager';

/** Grafana Alerting embeds an Alertmanager, and adds to its payload. */
export const grafana: Format = {
  name: 'grafana',
  label: 'Grafana',
  setupSteps,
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

function setupSteps({ url, token }: Endpoint): SetupStep[] {
  return [
    {
      text: 'Under Alerting, add a contact point with the integration Webhook. Keep the default payload, and leave resolved messages on.',
      fields: { URL: url, 'Authorization header credentials': token },
    },
    { text: 'Press Test, and save the contact point.' },
    { text: 'Choose the contact point in a notification policy, or in your alert rules.' },
  ];
}
