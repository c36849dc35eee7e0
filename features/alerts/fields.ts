import { Refusal } from '../../core/common/errors';
import { isRecord } from '../../core/common/json';

const HOST_FIELDS = ['node', 'hostname', 'host', 'device', 'nodename', 'sysname', 'target', 'instance'];
const ADDRESS_FIELDS = ['address', 'ip', 'ipaddress', 'agenthost'];
const YEAR_FIRST_OR_NAMED_MONTH = /^\d{4}[-/.]\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;

/**
 * Users choose the field names of an alert, so case and punctuation are ignored: `event_id` and `EVENT.ID` are the
 * same.
 */
export class AlertFields {
  /** Every member that has a value, as text, under the name that it came with. */
  readonly all: Record<string, string>;
  private readonly byName: Map<string, string>;

  /** `placeholder` matches a value that the sender's template left unexpanded. It counts as absent. */
  constructor(members: unknown, placeholder?: RegExp) {
    if (!isRecord(members)) throw new Refusal('invalid', 'an alert must be a JSON object');
    const present = Object.entries(members)
      .map(([name, value]) => [name, textOf(value)] as const)
      .filter(([, text]) => text !== '' && !placeholder?.test(text));
    this.all = Object.fromEntries(present);
    this.byName = new Map(present.map(([name, text]) => [name.toLowerCase().replace(/[\W_]/g, ''), text]));
  }

  /** Returns the value of the first field that is present. Give names in lower case, without punctuation. */
  first(...names: string[]): string | undefined {
    return this.each(...names)[0];
  }

  each(...names: string[]): string[] {
    return names.flatMap((name) => this.byName.get(name) ?? []);
  }

  hosts(): string[] {
    return this.each(...HOST_FIELDS, ...ADDRESS_FIELDS);
  }
}

function textOf(value: unknown): string {
  if (value === null || value === undefined) return '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value).trim();
}

/**
 * Returns milliseconds since 1970. Go writes "no time" as the year 1. An ambiguous date such as 01/02/2030 is ignored:
 * with day and month swapped, a new alert could look like a late duplicate of an old one.
 */
export function timeOf(text = ''): number | undefined {
  if (/^\d{10}(\.\d+)?$/.test(text)) return Math.round(Number(text) * 1000);
  if (/^\d{13}$/.test(text)) return Number(text);
  const time = YEAR_FIRST_OR_NAMED_MONTH.test(text) ? Date.parse(text) : 0;
  return time > 0 ? time : undefined;
}

export function oneOrMany(body: unknown): unknown[] {
  return Array.isArray(body) ? body : [body];
}
