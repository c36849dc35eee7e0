import type { z } from 'zod';
import { cronAfter, cronExpression } from '../../../core/common/cron';
import { dateOf, moment } from '../../../core/common/moment';
import { asIp, asMac, portKey } from '../../../core/common/network-names';
import { proxyFor } from '../../../core/common/proxy';
import { createRedactor, redactionPattern } from '../../../core/redact';
import { oid } from '../../../core/snmp/values';
import { parseInput } from '../../../engine/gate/checks';
import { readDates, readIp } from '../../../features/assets/spellings';
import { check, evaluateCheck } from '../../../features/changes/checks';
import { changeDraft, planErrors } from '../../../features/changes/plan';
import { validateReferences, withPlainWords } from '../../../features/changes/secrets/references';
import { expand, textWithMacros } from '../../../features/event-rules/macros';
import { matcherFor, searchText } from '../../../features/logs/search-text';
import { addressBehind, asAddress, asName } from '../../../features/lookups/subjects';
import { pickNumber } from '../../../features/metrics/sources';
import { parseWhen } from '../../../features/schedules/when';
import { returnAddress } from '../../../features/sign-on/return-address';
import type { Parsers } from './support';
import { jsonOf } from './support';

const NOW = new Date('2030-01-01T00:00Z');
const OUTPUT = 'Neighbor 10.0.0.1 is Established, 42 prefixes\n'.repeat(20);
const PATTERNS = ['(\\d+) prefixes$', '(?i)^(?:a|b+)*[^\\s[:alpha:]]{2,5}\\pL'];
const PLAN = `{"title":"NTP","nodes":["r1",2],"commands":["ntp server 10.0.0.1"],"rollback":["no ntp"],"waves":[1,5],
"postChecks":[{"command":"show ntp","expect":"at-least","value":1,"extract":"(a)"}],"timerMinutes":5,
"window":{"from":"2030-01-31T02:00:00Z","until":"2030-01-31T03:00:00+00:00"}}`;
const STEPS = `{"title":"SNMP","steps":[{"nodes":["a"],"commands":["true"],"rollback":["true"],
"files":[{"path":"/etc/a.conf","mode":"640","edits":[{"find":"a","replace":"b"}]}]}],
"postChecks":[{"node":"b","command":"true","expect":"succeeds"}]}`;

/** A value that its schema checks before it is used. */
function checked<Value>(schema: z.ZodType<Value>, use: (value: Value) => unknown, samples: string[]) {
  return { read: (text: string) => use(parseInput(schema, text)), samples };
}

function judge(extract: string, text: string) {
  const given = parseInput(check, { command: 'a', expect: 'within-percent', value: 5, extract });
  return evaluateCheck(given, { ok: true, text } as any, text);
}

function proxies(env: Record<string, string>) {
  const hosts = ['a.example', '192.0.2.1:8443', '[2001:db8::1]'];
  return hosts.map((host) => proxyFor(new URL(`https://${host}`), env));
}

export const values: Parsers = {
  'change plan': {
    read: (text) => planErrors(parseInput(changeDraft, jsonOf(text))),
    samples: [PLAN, STEPS],
  },
  'change plan, secrets': {
    read: (text) => [validateReferences('commands', text, [], 'ios'), withPlainWords(text)],
    samples: ['snmp-server community {{secret:noc-ro}} RO [secret:3fa91c07]'],
  },
  'change check, pattern': { read: (text) => judge(text, OUTPUT), samples: PATTERNS },
  'change check, output': {
    read: (text) => judge('(\\d+) prefixes', text),
    samples: ['is up, 42 prefixes\n'],
  },
  'metric output': { read: (text) => pickNumber(text, 'load: (\\S+)'), samples: ['a\nload: -1.5e3\n'] },
  'redaction pattern': checked(
    redactionPattern,
    (pattern) => createRedactor({ key: Buffer.alloc(32), patterns: [pattern] }).redact(OUTPUT),
    PATTERNS,
  ),
  cron: checked(cronExpression, (cron) => cronAfter(cron, 'Europe/Berlin', NOW), [
    '*/5 1-3,22 L jan-dec *',
    '0 0 2 29 2 *',
    '0 2 * * 1#5',
    '@daily',
  ]),
  when: {
    read: (text) => parseWhen(text, 'Europe/Berlin', NOW),
    samples: ['+1h 30m', '2030-03-31 04:30:00.5 +02:00', '2030-10-27T05:30', '1900000000', '0 2 * * 1-5'],
  },
  'log search': checked(searchText, (text) => matcherFor(text)(OUTPUT), ['bgp "is down" a|"b c" -debug']),
  'log time': checked(moment, (text) => dateOf(text).toISOString(), [
    '-30m',
    '2030-01-31T02:00Z',
    '1900000000',
  ]),
  'event macros': checked(textWithMacros(20_000), (text) => expand(text, { details: { a: { b: 1 } } }), [
    '{{ object }}: {{details.a.b}} at {{time}}',
  ]),
  OID: checked(oid, String, ['.1.3.6.1.2.1.1.3.0']),
  date: { read: readDates, samples: ['Thu, 31st of January 2030 2:00 pm', '31.01.2030', '20300131'] },
  'address and port name': {
    read: (text) => [asIp(text), readIp(text), asMac(text), portKey(text)],
    samples: ['010.0.0.1/24', '[::ffff:10.0.0.1]', 'fe80::1%eth0', '0200.0000.0001', 'Gigabit Ethernet0/1.0'],
  },
  'lookup subject': {
    read: (text) => asAddress(text) ?? addressBehind(asName(text, 'name')),
    samples: ['1.2.0.192.in-addr.arpa.', '8.b.d.0.1.0.0.2.ip6.arpa', 'bücher.example', '2001:db8::1'],
  },
  HTTPS_PROXY: { read: (text) => proxies({ HTTPS_PROXY: text }), samples: ['http://a:b%40@proxy:3128'] },
  NO_PROXY: {
    read: (text) => proxies({ HTTPS_PROXY: 'proxy:3128', NO_PROXY: text }),
    samples: ['*.corp.example:443, 10.0.0.0/8,[fe80::1%eth0]/64'],
  },
  'return address': {
    read: (text) => returnAddress('http://127.0.0.1/', text),
    samples: ['/runs/1?a=%20#b'],
  },
};
