import { Refusal } from '../../../core/common/errors';
import type { Alert, Endpoint, Format, SetupStep } from '../alert';
import { AlertFields, oneOrMany } from '../fields';
import { severityNamed, statusNamed } from '../words';

const UNEXPANDED = /^\{\{ *\$?[\w.>-]+ *\}\}$/;

const VARIABLES = ['hostname', 'sysName', 'ip', 'rule_id', 'name', 'title', 'severity', 'state', 'uid'];

/** The variables of the API transport, as a form or as JSON. */
export const librenmsFormat: Format = {
  name: 'librenms',
  label: 'LibreNMS',
  setupSteps,
  repeats: false,
  countsEpisodes: true,
  split: (body) => ({ items: oneOrMany(body), read }),
};

function read(item: unknown): Alert {
  const fields = new AlertFields(item, UNEXPANDED);
  const headline = fields.first('name', 'rule', 'title', 'msg');
  if (!headline) throw new Refusal('invalid', 'name: expected the value of {{ $name }} or {{ $title }}');
  const hosts = fields.each('hostname', 'sysname', 'display', 'ip');
  const ruleId = fields.first('ruleid');
  const isTest = Number(ruleId) === 0 || fields.first('title')?.startsWith('Testing transport from ');
  // Each change of state is a new row of the alert log, and `uid` is that row's id.
  const position = Number(fields.first('uid')) || undefined;
  return {
    identity: [hosts[0] ?? fields.first('deviceid'), ruleId ?? fields.first('alertid') ?? headline],
    status: isTest ? 'test' : statusOf(fields.first('state', 'status')),
    hosts,
    severity: severityNamed(fields.first('severity')),
    message: hosts[0] ? `${hosts[0]}: ${headline}` : headline,
    details: fields.all,
    began: position,
    ended: position,
  };
}

/** 0 is recovered. Alerted, acknowledged, worse, better and changed are 1 to 5, and all still fire. */
function statusOf(state = '1'): Alert['status'] {
  if (!/^\d$/.test(state)) return statusNamed(state);
  return state === '0' ? 'resolved' : 'firing';
}

function setupSteps({ url, token }: Endpoint): SetupStep[] {
  return [
    {
      text: 'Add an alert transport of the type API. Choose the method POST, and turn "Send as form" on.',
      fields: { 'API URL': url, 'Auth Username': 'nocturne', 'Auth Password': token },
    },
    { text: 'Give it this body.', paste: VARIABLES.map((name) => `${name}={{ $${name} }}`).join('\n') },
    { text: 'Save the transport, and press its test button.' },
    { text: 'Add the transport to your alert rules, and turn recovery alerts on in each.' },
  ];
}
