import type { LogName } from './line';

export const COMMON_COLUMNS = {
  time: 'When Nocturne received it. Every filter and count goes by this',
  object: 'The node that it was matched to. Absent if none',
  severity:
    'emergency, alert, critical, error, warning, notice, info or debug. Absent if the sender gave none',
  message: 'The text, with secrets replaced',
};

const FROM_OUTSIDE = {
  host: 'The host that it names. Left out of a brief line when it equals the object',
  sender: 'The address that it came from, which may be a relay',
};
const REPORTED = "The sender's timestamp as written. It may lack a year or zone, or come from a wrong clock";

export const CATALOGUE: Record<LogName, { description: string; columns: Record<string, string> }> = {
  syslog: {
    description: 'Syslog from devices and servers',
    columns: {
      ...FROM_OUTSIDE,
      reported: REPORTED,
      facility: 'Such as auth, daemon or local7',
      app: 'The program, such as sshd or rpd',
      code: 'The mnemonic or message id, such as LINK-3-UPDOWN or UI_COMMIT',
      details: 'The process id and structured data',
    },
  },
  'snmp-traps': {
    description: 'SNMP traps and informs',
    columns: {
      ...FROM_OUTSIDE,
      code: 'The name of a standard trap, such as linkDown; otherwise its OID',
      details: 'The OID of the trap, and its variables',
    },
  },
  'windows-events': {
    description: 'Windows event logs',
    columns: {
      ...FROM_OUTSIDE,
      reported: REPORTED,
      facility: 'The channel, such as Security',
      app: 'The provider',
      code: 'The event id, such as 4625',
      details: 'The other fields that were sent',
    },
  },
  other: {
    description: 'Other logs that were posted over HTTP',
    columns: {
      ...FROM_OUTSIDE,
      reported: REPORTED,
      app: 'The service',
      details: 'The other fields that were sent',
    },
  },
  events: {
    description: "Nocturne's own events",
    columns: {
      code: 'The name, such as SYS_NODE_DOWN',
      severity: 'critical; error for major; warning for minor and warning; info for normal',
      details: 'What the event carries',
    },
  },
};
