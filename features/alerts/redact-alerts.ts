import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { storable } from '../../core/common/text';
import type { Services } from '../../engine/gate/operation';
import type { Alert, Details } from './alert';

const ALERTS_PER_YIELD = 200;
const SEPARATOR = ': ';

type Redact = (text: string) => Promise<string>;

/** Caches results, because the alerts in a batch share most of their labels. */
function withCache(redact: Redact): Redact {
  const seen = new Map<string, string>();
  return async (text) => {
    const redacted = seen.get(text) ?? (await redact(text));
    seen.set(text, redacted);
    return redacted;
  };
}

/**
 * Make one for each batch. A value is redacted together with its name, which may be the only sign that it is a secret.
 */
export function detailRedactor(redactText: Redact): (details: Details) => Promise<Details> {
  const redact = withCache(redactText);
  return async function redactDetails(details: Details): Promise<Details> {
    const entries: [string, unknown][] = [];
    for (const [name, value] of Object.entries(details)) {
      if (typeof value === 'object') entries.push([name, await redactDetails(value)]);
      if (typeof value !== 'string') continue;
      const line = await redact(name.replaceAll(SEPARATOR, ' ') + SEPARATOR + (await redact(value)));
      const [safeName = '', ...safeValue] = line.split(SEPARATOR);
      entries.push([storable(safeName), safeValue.join(SEPARATOR)]);
    }
    return Object.fromEntries(entries) as Details;
  };
}

export async function redactAlerts(services: Pick<Services, 'redact'>, alerts: Alert[]): Promise<Alert[]> {
  const redact = withCache(services.redact);
  const redactDetails = detailRedactor(services.redact);
  const redacted: Alert[] = [];
  for (const alert of alerts) {
    const count = redacted.push({
      ...alert,
      message: await redact(alert.message),
      details: await redactDetails(alert.details),
      origin: alert.origin && (await redact(alert.origin)),
    });
    if (count % ALERTS_PER_YIELD === 0) await yieldToOthers();
  }
  return redacted;
}
