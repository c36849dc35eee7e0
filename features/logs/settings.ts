import { z } from 'zod';
import { severity } from '../../core/estate/severity';
import { defineSetting, type Setting } from '../../core/store/settings';
import { RECEIVED_LOGS } from './line';
import { searchText } from './search-text';

export const listenAddress = defineSetting({
  name: 'Logs.ListenAddress',
  description:
    'The address on which syslog and traps are received. 0.0.0.0 is every IPv4 address, :: is all.',
  schema: z
    .string()
    .refine((text) => z.union([z.ipv4(), z.ipv6()]).safeParse(text).success, 'Give an IP address'),
  default: '127.0.0.1',
});

function portSetting(name: string, what: string): Setting<number> {
  return defineSetting({
    name,
    description: `${what}. 0 is off.`,
    schema: z.int().min(0).max(65_535),
    default: 0,
  });
}

export const LISTENER_PORTS = {
  'syslog-udp': portSetting('Logs.SyslogUdpPort', 'The UDP port for syslog, usually 514'),
  'syslog-tcp': portSetting('Logs.SyslogTcpPort', 'The TCP port for syslog, usually 514'),
  'snmp-traps': portSetting('Logs.TrapPort', 'The UDP port for SNMP traps and informs, usually 162'),
};
export type ListenerKind = keyof typeof LISTENER_PORTS;

export const retentionDays = defineSetting({
  name: 'Logs.RetentionDays',
  description: 'Days for which received logs are kept',
  schema: z.int().min(1).max(3650),
  default: 30,
});

export const maxMegabytes = defineSetting({
  name: 'Logs.MaxMegabytes',
  description: 'The disk space for received logs. Past it, the oldest are dropped.',
  schema: z.int().min(1).max(10_000_000),
  default: 5000,
});

export const querySeconds = defineSetting({
  name: 'Logs.QuerySeconds',
  description: 'Seconds after which a query of logs returns what it has found so far',
  schema: z.int().min(1).max(60),
  default: 10,
});

const eventRule = z.strictObject({
  text: searchText.refine((text) => text.trim() !== '', 'Give the text to look for'),
  log: z.enum(RECEIVED_LOGS).optional(),
  event: z.string().regex(/^[A-Z][A-Z0-9_]{0,62}$/, 'Write it like BGP_PEER_DOWN'),
  severity,
});
export type EventRule = z.output<typeof eventRule>;

export const eventRules = defineSetting({
  name: 'Logs.EventRules',
  description: 'Received lines that raise an event. The first rule whose text matches is used.',
  schema: z.array(eventRule).max(50),
  default: [],
});
