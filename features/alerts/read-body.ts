import { Refusal } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import type { Alert, Format } from './alert';

const MAX_ALERTS = 20_000;

export interface Body {
  text: string;
  /** Whether it was labelled as form-encoded. */
  isForm: boolean;
  /** Distinguishes different senders that use the same format. */
  senderId?: number;
}

export interface ParsedAlerts {
  alerts: Alert[];
  /** Why the body, or the first bad alert in it, could not be read. */
  fault?: string;
}

/** An unreadable body raises its own alert. Each sender has one such alert, which holds the latest unreadable body. */
export function readBody(format: Format, body: Body): ParsedAlerts {
  let batch: ReturnType<Format['split']>;
  try {
    batch = format.split(decode(body));
  } catch (error) {
    const fault = reasonOf(error);
    return { alerts: [unparsed(format, fault, body)], fault };
  }
  if (batch.items.length > MAX_ALERTS) {
    throw new Refusal('too-large', `The body holds more than ${pluralize(MAX_ALERTS, 'alert')}`);
  }

  const alerts: Alert[] = [];
  const faults: string[] = [];
  for (const [index, item] of batch.items.entries()) {
    try {
      alerts.push(batch.read(item));
    } catch (error) {
      faults.push(batch.items.length > 1 ? `alert ${index + 1}: ${reasonOf(error)}` : reasonOf(error));
    }
  }
  const [first] = faults;
  const fault = faults.length > 1 ? `${first} (and ${faults.length - 1} more)` : first;
  if (fault) alerts.push(unparsed(format, fault, body));
  if (batch.omitted) {
    const message = `${format.name} left ${pluralize(batch.omitted, 'alert')} out of a notification`;
    alerts.push(notice('omitted', `${message}. Set its maximum number of alerts to 0.`));
  }
  return { alerts, fault };
}

function decode({ text, isForm }: Body): unknown {
  if (text.trim() === '') throw new Refusal('invalid', 'the body is empty');
  // curl and PHP label whatever they send as a form unless they are told otherwise.
  if (isForm && !/^\s*[[{]/.test(text)) return Object.fromEntries(new URLSearchParams(text));
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the body, which may hold a secret.
    const position = /at position (\d+)/.exec(String(error))?.[1];
    const place =
      position && ` at position ${position}, on line ${text.slice(0, Number(position)).split('\n').length}`;
    throw new Refusal('invalid', `the body is not valid JSON${place ?? ''}`);
  }
}

function reasonOf(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  if (error instanceof RangeError) return 'it is nested too deeply';
  throw error;
}

function unparsed(format: Format, fault: string, { text, senderId }: Body): Alert {
  const alert = notice(['unparsed', senderId], `An alert from ${format.name} could not be read: ${fault}`);
  return { ...alert, details: { body: text } };
}

/** An alarm about the alert intake itself. It is major, because a real alert may have been lost. */
export function notice(identity: unknown, message: string): Alert {
  return {
    identity: { notice: identity },
    status: 'firing',
    hosts: [],
    severity: 'major',
    message,
    details: {},
  };
}
