import { Refusal } from '../../../core/common/errors';
import { isRecord } from '../../../core/common/json';
import type { Alert, Format } from '../alert';
import { AlertFields, timeOf } from '../fields';
import { severityNamed, statusNamed } from '../words';

/** The webhook's payload, version 4. */
export const alertmanager: Format = {
  name: 'alertmanager',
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
      group: group.first('groupkey'),
    },
    began: timeOf(fields.first('startsat')),
    ended: timeOf(fields.first('endsat')),
    origin: group.first('externalurl'),
  };
}

/** Grafana uses one alert name for all rules whose query fails or finds no data, so add the rule's name. */
function nameOf(labels: AlertFields): string {
  const name = labels.first('alertname') ?? 'Alert';
  const rule = labels.first('rulename');
  return rule && rule !== name ? `${name} for ${rule}` : name;
}
