import { Refusal } from '../../../core/common/errors';
import { isRecord } from '../../../core/common/json';
import { pluralize } from '../../../core/common/text';
import { flatten, type LogFields } from './records';

const MAX_RECORDS = 20_000;
const MAX_SHARED_LENGTH = 1024;

const LISTS = /^(records|events|logs|items|lines|data|results)$/i;

/** A JSON object or list, JSON lines, or lines of text. */
export function readLogBody(text: string, saysJson: boolean): LogFields[] {
  const whole = parseJson(text);
  if (typeof whole === 'object') return toFields(itemsOf(whole));

  const lines = text.split(/\r\n?|\n/).filter((line) => line.trim() !== '');
  requireFew(lines);
  const items = lines.map((line) => (/^\s*\{/.test(line) && parseJson(line)) || line);
  // A document that was cut off or mistyped would otherwise be stored as lines of brackets.
  const opensDocument = saysJson ? /^\s*[[{]/ : /^\s*(\[\s*\{|[[{]\s*$)/;
  const suspects = saysJson && !items.some(isRecord) ? items : items.slice(0, 1);
  if (suspects.some((item) => typeof item === 'string' && opensDocument.test(item))) {
    throw new Refusal(
      'invalid',
      'The body is not valid JSON, nor one JSON object a line. Nothing was stored.',
    );
  }
  return toFields(items);
}

/** Elasticsearch's bulk format: each document follows a line that names its action. */
export function readBulkBody(text: string): { actions: string[]; records: LogFields[] } {
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  const actions: string[] = [];
  const documents: unknown[] = [];
  for (let index = 0; index < lines.length; index += 2) {
    const [action = ''] = Object.keys(parseJson(lines[index] ?? '') ?? {});
    const document = lines[index + 1];
    if (!['index', 'create'].includes(action) || document === undefined) {
      throw new Refusal(
        'invalid',
        `Line ${index + 1}: expected an "index" or "create" action, and then its document`,
      );
    }
    actions.push(action);
    documents.push(parseJson(document) ?? document);
  }
  return { actions, records: toFields(documents) };
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

function itemsOf(value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  const { message, Message, msg, ...fields } = value as Record<string, unknown>;
  const [name, list] =
    Object.entries(fields).find(([key, inner]) => LISTS.test(key) && Array.isArray(inner)) ?? [];
  if (name === undefined || (message ?? Message ?? msg) !== undefined) return [value];
  // Fields next to the list, such as the host, apply to each of its items.
  const { [name]: _, ...shared } = fields;
  if (JSON.stringify(shared).length > MAX_SHARED_LENGTH) return [value];
  return (list as unknown[]).map((item) => ({ ...shared, ...recordOf(item) }));
}

function recordOf(item: unknown): object {
  return isRecord(item) ? item : { message: item };
}

function toFields(items: unknown[]): LogFields[] {
  requireFew(items);
  try {
    return items.map((item) => flatten(recordOf(item)));
  } catch (error) {
    throw error instanceof RangeError ? new Refusal('invalid', 'The body is nested too deeply') : error;
  }
}

function requireFew(items: unknown[]): void {
  if (items.length > MAX_RECORDS) {
    throw new Refusal(
      'too-large',
      `The body holds more than ${pluralize(MAX_RECORDS, 'record')}. Send it in parts.`,
    );
  }
}
