import { alertAlarmKey } from '../../../features/alerts/alert';
import { ALERT_FORMATS } from '../../../features/alerts/formats';
import { readBody } from '../../../features/alerts/read-body';
import { readBulkBody, readLogBody } from '../../../features/logs/intake/bodies';
import { Framer } from '../../../features/logs/intake/framing';
import { readLogRecord } from '../../../features/logs/intake/records';
import { parseSyslog } from '../../../features/logs/intake/syslog';
import { patternOf } from '../../../features/logs/templates';
import { summariseRdapRecord } from '../../../features/lookups/rdap-record';
import { typedText } from '../../../features/slack/text';
import type { Parsers } from './support';
import { inPackets, jsonOf } from './support';

const GROUP = `{"status":"firing","truncatedAlerts":0,"groupKey":"a","alerts":[{"status":"resolved","fingerprint":"1a",
"labels":{"alertname":"Down","instance":"r1:9100","severity":"page"},"annotations":{"summary":"No answer"},
"startsAt":"2030-01-31T02:00:00Z","values":{"A":1}}]}`;

const ALERTS: Record<string, string[]> = {
  alertmanager: [GROUP],
  grafana: [GROUP],
  zabbix: ['{"event_id":"7","event_name":"Disk full","host":"{HOST.NAME}","nseverity":"4","value":"1"}'],
  librenms: [
    'hostname=r1&name=Port+down&state=1&rule_id=3',
    '{"title":"{{ $title }}","msg":"Up","state":0,"uid":9}',
  ],
  generic: ['{"alerts":[{"key":"a","node":"r1","message":"Hot","status":"ok","severity":"P1"}]}'],
};

const SYSLOG = [
  '<165>1 2030-01-31T02:00:00.5Z r1 mgd 42 UI_COMMIT [junos@1 user="a\\"b"][x] \ufeffdone',
  '<189>12: r1: 000034: *Jan  5 02:00:00.123 UTC: %LINK-3-UPDOWN: Interface Gi0/1, changed state to down',
  '<30>Jan 31 2030 02:00:00 r1 %%01IFNET/4/LINK_STATE(l)[3]: up',
  '<38>Jan 31 02:00:00 web1 sshd[7]: Accepted key',
  'system,info,account user admin logged in',
];

const RECORD =
  '{"winlog":{"event_id":4625,"channel":"Security"},"level":"2","time":1900000000,"message":"Failed","tags":["a"]}';

const RDAP = `{"objectClassName":"domain","handle":"NET-1","ldhName":"a.example","status":["active"],"startAutnum":1,"nameservers":[{"ldhName":"n"}],
"events":[{"eventAction":"registration","eventDate":"2030-01-31"}],
"entities":[{"roles":["abuse"],"vcardArray":["vcard",[["fn",{},"text","Desk"]]],"entities":[]}]}`;

export const intake: Parsers = {
  ...Object.fromEntries(
    ALERT_FORMATS.map((format) => [
      `alerts, ${format.name}`,
      {
        read: (text: string) =>
          readBody(format, { text, isForm: true }).alerts.map(({ identity }) => alertAlarmKey('a', identity)),
        samples: ALERTS[format.name]!,
      },
    ]),
  ),
  'syslog, line': { read: (text) => patternOf(parseSyslog(text)), samples: SYSLOG },
  'syslog, framing': {
    read(text) {
      const framer = new Framer();
      for (const packet of inPackets(text)) framer.push(packet);
      framer.end();
    },
    samples: ['9 <30>a b c<30>two\r\n<30>three\0' + '7 <30>end'],
  },
  'logs over HTTP': {
    read: (text) => readLogBody(text, false).map(readLogRecord),
    samples: [`{"host":"a","records":[${RECORD}]}`, `${RECORD}\n${RECORD}\n`, 'one\r\ntwo\n'],
  },
  'logs in bulk': {
    read: (text) => readBulkBody(text).records.map(readLogRecord),
    samples: [`{"index":{"_index":"a"}}\n${RECORD}\n`],
  },
  'RDAP record': { read: (text) => summariseRdapRecord(jsonOf(text), 'registry'), samples: [RDAP] },
  'Slack message': {
    read: (text) => typedText(text, 'UBOT'),
    samples: ['<@UBOT> is <http://r1.lab|r1.lab> up &amp; <#C1|noc> <!here>'],
  },
};
