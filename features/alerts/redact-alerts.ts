import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { storable } from '../../core/common/text';
import type { Services } from '../../engine/gate/services';
import type { Alert, Details } from './alert';

const ALERTS_A_TURN = 200;
const SEPARATOR = ': ';

type Redact = (text: string) => Promise<string>;

/** The items of a batch share most of their labels. */
function remembering(redact: Redact): Redact {
  const seen = new Map<string, string>();
  return async (text) => {
    const redacted = seen.get(text) ?? (await redact(text));
    seen.set(text, redacted);
    return redacted;
  };
}

/** For one batch. A value is redacted beside its name, which may be all that marks it as a secret. */
export function detailRedactor(redactText: Redact): (details: Details) => Promise<Details> {
  const redact = remembering(redactText);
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
  const redact = remembering(services.redact);
  const redactDetails = detailRedactor(services.redact);
  const redacted: Alert[] = [];
  for (const alert of alerts) {
    const count = redacted.push({
      ...alert,
      message: await redact(alert.message),
      details: await redactDetails(alert.details),
      origin: alert.origin && (await redact(alert.origin)),
    });
    if (count % ALERTS_A_TURN === 0) await yieldToOthers();
  }
  return redacted;
}
