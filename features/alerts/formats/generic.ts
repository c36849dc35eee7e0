import { Refusal } from '../../../core/common/errors';
import { isRecord } from '../../../core/common/json';
import type { Alert, Endpoint, Format, SetupStep } from '../alert';
import { AlertFields, oneOrMany, timeOf } from '../fields';
import { severityNamed, statusNamed } from '../words';

/** One alert, a list of them, or `{alerts: […]}`. */
export const generic: Format = {
  name: 'generic',
  label: 'A script (plain JSON)',
  setupSteps,
  repeats: false,
  split: (body) => ({ items: oneOrMany(isRecord(body) ? (body.alerts ?? body) : body), read }),
};

function read(item: unknown): Alert {
  const fields = new AlertFields(item);
  const key = fields.first('key', 'fingerprint', 'id');
  const name = fields.first('name', 'alertname', 'title');
  const status = statusNamed(fields.first('status', 'state'));
  const text = fields.first('message', 'summary', 'description', 'text', 'msg');
  const message = [name, text].filter(Boolean).join(': ');
  if (!message && !(key && status === 'resolved'))
    throw new Refusal('invalid', 'message: an alert needs a message');
  const hosts = fields.hosts();
  return {
    identity: key ?? [hosts[0]?.toLowerCase(), name ?? text],
    status,
    hosts,
    severity: severityNamed(fields.first('severity', 'priority', 'level')),
    message,
    details: fields.all,
    began: timeOf(fields.first('startsat')),
    ended: timeOf(fields.first('endsat')),
  };
}

function setupSteps({ url, token }: Endpoint): SetupStep[] {
  const curl = (alert: object): string =>
    `curl '${url}' \\
  -H 'Authorization: Bearer ${token}' \\
  -d '${JSON.stringify(alert)}'`;
  return [
    {
      text: 'Send an alert. `node` is the name, alias or address of a node, and `key` names the problem.',
      paste: curl({ key: 'test', node: 'edge-1', severity: 'warning', message: 'This is a test' }),
    },
    { text: 'When the problem is over, clear its alarm.', paste: curl({ key: 'test', status: 'resolved' }) },
  ];
}
