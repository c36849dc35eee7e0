import { Refusal } from '../../../core/common/errors';
import { isRecord } from '../../../core/common/json';
import type { Alert, Endpoint, Format, SetupStep } from '../alert';
import { AlertFields, timeOf } from '../fields';
import { severityNamed, statusNamed } from '../words';

/** The webhook's payload, version 4. */
export const alertmanager: Format = {
  name: 'alertmanager',
  label: 'Prometheus Alertmanager',
  setupSteps,
  repeats: true,
  split(body) {
    if (!isRecord(body) || !Array.isArray(body.alerts))
      throw new Refusal('invalid', 'alerts: expected a list');
    const { alerts, ...rest } = body;
    const group = new AlertFields(rest);
    return {
      items: alerts,
      read: (item) => readAlert(item, group),
      omitted: Number(group.first('truncatedalerts') ?? 0),
    };
  },
};

export function readAlert(item: unknown, group: AlertFields): Alert {
  if (!isRecord(item) || !isRecord(item.labels) || Object.keys(item.labels).length === 0) {
    throw new Refusal('invalid', 'labels: an alert needs at least one label');
  }
  const { labels: givenLabels, annotations: givenAnnotations, ...rest } = item;
  const labels = new AlertFields(givenLabels);
  const annotations = new AlertFields(givenAnnotations ?? {});
  const fields = new AlertFields(rest);
  const summary = annotations.first('summary', 'message', 'title', 'description', 'error');
  const hosts = labels.hosts();
  const headline = [nameOf(labels), hosts[0]].filter(Boolean).join(' on ');
  return {
    identity: fields.first('fingerprint') ?? Object.entries(labels.all).sort(),
    status: statusNamed(fields.first('status') ?? group.first('status')),
    hosts,
    severity: severityNamed(labels.first('severity', 'priority', 'level')),
    message: summary ? `${headline}: ${summary}` : headline,
    details: {
      labels: labels.all,
      annotations: annotations.all,
      startsAt: fields.first('startsat'),
      url: fields.first('generatorurl'),
      values: fields.first('values', 'valuestring'),
      group: sharedBy(group),
    },
    began: timeOf(fields.first('startsat')),
    ended: timeOf(fields.first('endsat')),
    origin: group.first('externalurl'),
  };
}

/** A route without `group_by` puts all its alerts in one group with no labels. Those alerts have nothing in common. */
function sharedBy(group: AlertFields): string | undefined {
  const key = group.first('groupkey');
  return key?.endsWith(':{}') ? undefined : key;
}

/** Grafana uses one alert name for all rules whose query fails or finds no data, so add the rule's name. */
function nameOf(labels: AlertFields): string {
  const name = labels.first('alertname') ?? 'Alert';
  const rule = labels.first('rulename');
  return rule && rule !== name ? `${name} for ${rule}` : name;
}

function setupSteps({ url, token }: Endpoint): SetupStep[] {
  return [
    {
      text: 'In alertmanager.yml, add this to the list `receivers`.',
      paste: `- name: nocturne
  webhook_configs:
    - url: '${url}'
      send_resolved: true
      http_config:
        authorization:
          credentials: ${token}`,
    },
    {
      text: 'Under `route`, add this at the start of the list `routes`. Create that list if there is none.',
      paste: '- receiver: nocturne\n  continue: true',
    },
    {
      // Alertmanager uses the top route's receiver only for alerts that match no route below it.
      text: 'Add this at the end of the same list. Without it, your default receiver would get no more alerts.',
      paste: '- matchers: []',
    },
    {
      text: 'Reload Alertmanager, and send a test alert from its machine. Your other receivers get it too. It arrives after your `group_wait`, which is 30 seconds by default.',
      paste: 'amtool alert add NocturneTest severity=warning --alertmanager.url=http://localhost:9093',
    },
  ];
}
