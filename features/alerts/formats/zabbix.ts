import { Refusal } from '../../../core/common/errors';
import type { Severity } from '../../../core/estate/severity';
import type { Alert, Endpoint, Format, SetupStep } from '../alert';
import { AlertFields, oneOrMany } from '../fields';
import { severityNamed, statusNamed } from '../words';

/** `{EVENT.NAME}` or `{$SITE}` as the test button sends them, and what Zabbix writes for a macro without a value. */
const UNEXPANDED = /^(\{[$#]?[A-Z][\w.]*\}|\*UNKNOWN\*)$/;

/** By {EVENT.NSEVERITY}: not classified, information, warning, average, high, disaster. */
const BY_NUMBER: Severity[] = ['warning', 'normal', 'warning', 'minor', 'major', 'critical'];

const EVENT_ID = ['eventid', 'id'];
const NAME = ['name', 'eventname', 'triggername', 'subject', 'alertsubject', 'message'];

/** The parameters of a webhook media type, posted as one object. */
export const zabbix: Format = {
  name: 'zabbix',
  label: 'Zabbix',
  setupSteps,
  repeats: false,
  split: (body) => ({ items: oneOrMany(body), read }),
};

function read(item: unknown): Alert {
  const fields = new AlertFields(item, UNEXPANDED);
  const eventId = fields.first(...EVENT_ID);
  const name = fields.first(...NAME);
  const hosts = fields.each('host', 'hosthost', 'hostname', 'hostdns', 'ip', 'hostip', 'hostconn');
  const common = { hosts, severity: severityOf(fields), details: fields.all };

  const asSent = new AlertFields(item);
  const cameAsMacro = (names: string[]): boolean => !fields.first(...names) && !!asSent.first(...names);
  if (!eventId && (cameAsMacro(EVENT_ID) || cameAsMacro(NAME))) {
    return { ...common, identity: 'test', status: 'test', message: name ?? 'macros were not expanded' };
  }
  if (!name && !eventId) throw new Refusal('invalid', 'name: expected the value of {EVENT.NAME}');
  const headline = name ?? `Event ${eventId}`;
  return {
    ...common,
    // A recovery carries the event id of its problem. The trigger id distinguishes the events of two Zabbix servers.
    identity: [fields.first('triggerid'), eventId ?? [hosts[0], name]],
    status: statusOf(fields),
    message: hosts[0] ? `${hosts[0]}: ${headline}` : headline,
    // Zabbix never reuses an event id, so each alert has only one episode.
    began: eventId ? 0 : undefined,
  };
}

function statusOf(fields: AlertFields): Alert['status'] {
  const value = fields.first('eventvalue', 'value');
  if (value === '0') return 'resolved';
  if (value === '1') return 'firing';
  return statusNamed(fields.first('status', 'eventstatus', 'triggerstatus'));
}

/** The number comes first, because admins rename severities. */
function severityOf(fields: AlertFields): Severity {
  const name = fields.first('severity', 'eventseverity', 'triggerseverity');
  const number = fields.first('nseverity', 'eventnseverity', 'triggernseverity');
  if (name?.toLowerCase() === 'not classified' && !number) return 'warning';
  return BY_NUMBER[Number(number ?? name)] ?? severityNamed(name);
}

function setupSteps({ url, token }: Endpoint): SetupStep[] {
  return [
    {
      text: 'In Zabbix 5.4 or later, add a media type of the type Webhook, with these parameters.',
      fields: {
        url,
        token,
        eventId: '{EVENT.ID}',
        triggerId: '{TRIGGER.ID}',
        eventValue: '{EVENT.VALUE}',
        name: '{EVENT.NAME}',
        nseverity: '{EVENT.NSEVERITY}',
        severity: '{EVENT.SEVERITY}',
        host: '{HOST.HOST}',
        hostName: '{HOST.NAME}',
        ip: '{HOST.IP}',
        opdata: '{EVENT.OPDATA}',
        tags: '{EVENT.TAGSJSON}',
      },
    },
    {
      text: 'Give it this script.',
      paste: `var alert = JSON.parse(value);
var url = alert.url;
var request = new HttpRequest();
request.addHeader('Content-Type: application/json');
request.addHeader('Authorization: Bearer ' + alert.token);
delete alert.url;
delete alert.token;
var reply = request.post(url, JSON.stringify(alert));
if (request.getStatus() !== 200) {
  throw 'Nocturne answered ' + request.getStatus() + ': ' + reply;
}
return 'OK';`,
    },
    {
      text: 'Add the default message templates for Problem and Problem recovery. Save the media type, and press Test.',
    },
    {
      text: "Give the medium to a user who can read the hosts. Name it in a trigger action's operations and recovery operations.",
    },
  ];
}
