import { z } from 'zod';
import { isRecord } from '../../core/common/json';

export const rows = z.array(z.record(z.string(), z.unknown()));
export type Row = z.output<typeof rows>[number];

/**
 * Keeps only the named fields, because a record may also hold secrets, such as SNMP communities or a config context.
 * Empty fields are left out, and a related record is reduced to its name.
 */
export function pickFields(row: Row, fields: string[]): Row {
  const entries = fields.map((field) => [field, nameOf(row[field])] as const);
  return Object.fromEntries(entries.filter(([, value]) => String(value ?? '') !== ''));
}

function nameOf(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(nameOf);
  if (!isRecord(value)) return value;
  const name = value.display ?? value.name ?? value.value ?? value.address;
  const owner = nameOf(value.device ?? value.virtual_machine);
  return owner ? `${owner} ${name}` : name;
}
