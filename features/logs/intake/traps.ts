import type { Varbind } from 'net-snmp';
import { decode } from '../../../core/snmp/values';
import { LEVELS, type LogEntry } from '../line';

/** A trap as net-snmp delivers it. Only version 1 has fields other than the variables. */
export interface TrapPdu {
  varbinds: Varbind[];
  enterprise?: string;
  generic?: number;
  specific?: number;
  agentAddr?: string;
}

const STANDARD_TRAPS = '1.3.6.1.6.3.1.1.5';
const ENTERPRISE_SPECIFIC = 6;
const TRAP_OID = '1.3.6.1.6.3.1.1.4.1.0';
const UPTIME = '1.3.6.1.2.1.1.3.0';
const ORIGIN = '1.3.6.1.6.3.18.1.3.0';
const COMMUNITY = '1.3.6.1.6.3.18.1.4.0';

const TRAPS: Record<string, [name: string, level: (typeof LEVELS)[number]]> = {
  [`${STANDARD_TRAPS}.1`]: ['coldStart', 'warning'],
  [`${STANDARD_TRAPS}.2`]: ['warmStart', 'notice'],
  [`${STANDARD_TRAPS}.3`]: ['linkDown', 'warning'],
  [`${STANDARD_TRAPS}.4`]: ['linkUp', 'notice'],
  [`${STANDARD_TRAPS}.5`]: ['authenticationFailure', 'warning'],
  [`${STANDARD_TRAPS}.6`]: ['egpNeighborLoss', 'warning'],
  '1.3.6.1.2.1.15.0.1': ['bgpEstablishedNotification', 'notice'],
  '1.3.6.1.2.1.15.0.2': ['bgpBackwardTransNotification', 'warning'],
};

/** Columns of the interface tables. The last number of such an OID is the interface's index. */
const COLUMNS: Record<string, string> = {
  '1.3.6.1.2.1.2.2.1.1': 'ifIndex',
  '1.3.6.1.2.1.2.2.1.2': 'ifDescr',
  '1.3.6.1.2.1.2.2.1.3': 'ifType',
  '1.3.6.1.2.1.2.2.1.7': 'ifAdminStatus',
  '1.3.6.1.2.1.2.2.1.8': 'ifOperStatus',
  '1.3.6.1.2.1.31.1.1.1.1': 'ifName',
  '1.3.6.1.2.1.31.1.1.1.18': 'ifAlias',
};
const STATUSES = ['up', 'down', 'testing', 'unknown', 'dormant', 'notPresent', 'lowerLayerDown'];

export function readTrap(pdu: TrapPdu): LogEntry {
  const values = new Map(pdu.varbinds.map(decode).map(({ oid, value }) => [oid, String(value ?? '')]));
  const oid = oidOfVersion1(pdu) ?? values.get(TRAP_OID) ?? 'unknown';
  const origin = values.get(ORIGIN) ?? pdu.agentAddr;
  for (const header of [TRAP_OID, UPTIME, ORIGIN, COMMUNITY]) values.delete(header);

  const variables: Record<string, string> = {};
  for (const [variable, value] of values) {
    const column = COLUMNS[variable.replace(/\.\d+$/, '')];
    const name = column && !(column in variables) ? column : variable;
    variables[name] = (name.endsWith('Status') && STATUSES[Number(value) - 1]) || value;
  }
  const [code = oid, level] = TRAPS[oid] ?? [];
  return {
    log: 'snmp-traps',
    host: origin === '0.0.0.0' ? undefined : origin,
    severity: level && LEVELS.indexOf(level),
    code,
    message: [code, ...Object.entries(variables).map(([name, value]) => `${name}=${value}`)].join(' '),
    details: { oid, ...variables },
  };
}

/** RFC 3584, section 3.1. */
function oidOfVersion1({ enterprise, generic, specific }: TrapPdu): string | undefined {
  if (generic === undefined) return undefined;
  return generic === ENTERPRISE_SPECIFIC ? `${enterprise}.0.${specific}` : `${STANDARD_TRAPS}.${generic + 1}`;
}
