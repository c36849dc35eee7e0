import { isUtf8 } from 'node:buffer';
import type { Varbind } from 'net-snmp';
import { z } from 'zod';

const MAX_ARC = 2 ** 32 - 1;

function isOid(text: string): boolean {
  const arcs = text.split('.');
  const numeric = arcs.every((arc) => /^(0|[1-9]\d{0,9})$/.test(arc) && Number(arc) <= MAX_ARC);
  return numeric && arcs.length >= 2 && arcs.length <= 128 && Number(arcs[0]) <= 2 && Number(arcs[1]) < 40;
}

/** The leading dot that Net-SNMP's tools print is taken off. */
export const oid = z
  .string()
  .trim()
  .max(1024)
  .overwrite((text) => text.replace(/^\./, ''))
  .refine(isOid, 'give a numeric OID, such as 1.3.6.1.2.1.1.3.0');

const TYPES = {
  2: 'integer',
  4: 'string',
  6: 'oid',
  64: 'ip-address',
  65: 'counter32',
  66: 'gauge',
  67: 'timeticks',
  68: 'opaque',
  70: 'counter64',
} as const;

export interface SnmpValue {
  oid: string;
  /** `missing`: the agent has nothing there, or will not give it. */
  type: (typeof TYPES)[keyof typeof TYPES] | 'missing';
  /** A bigint for `counter64`. Octets are redacted text or, if they are not text, hex pairs joined by colons. */
  value: number | bigint | string | null;
  /** The octets of a `string`, not redacted: for a MAC address or a bit map, which can look like text. */
  bytes?: Buffer;
}

/** Net-SNMP wraps a float, such as a load average, in an Opaque with this tag and length. */
const OPAQUE_FLOAT = '9f7804';

export function decode({ oid, type: code, value }: Varbind): SnmpValue {
  const type = TYPES[code as keyof typeof TYPES];
  if (!type) return { oid, type: 'missing', value: null };
  if (!Buffer.isBuffer(value)) return { oid, type, value: value as number | string };
  if (type === 'counter64') return { oid, type, value: BigInt(`0x0${value.toString('hex')}`) };
  if (type === 'opaque' && value.length === 7 && value.toString('hex', 0, 3) === OPAQUE_FLOAT) {
    return { oid, type, value: Number(value.readFloatBE(3).toPrecision(7)) };
  }
  return { oid, type, value: octetsAsText(value), bytes: value };
}

function octetsAsText(bytes: Buffer): string {
  // Some agents send the NUL that ends a C string.
  const text = bytes.toString().replace(/(?<=.)\0$/s, '');
  if (isUtf8(bytes) && !/[^\P{Cc}\t\r\n]/u.test(text)) return text;
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(':');
}

export function compareOids(left: string, right: string): number {
  const [ours, theirs] = [left, right].map((text) => text.split('.').map(Number)) as [number[], number[]];
  const at = ours.findIndex((arc, index) => arc !== theirs[index]);
  return at === -1 ? ours.length - theirs.length : (ours[at] as number) - (theirs[at] ?? -1);
}
