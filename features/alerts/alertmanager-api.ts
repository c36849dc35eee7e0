import { z } from 'zod';
import { openCredential } from '../../core/access/credentials';
import { requireFound } from '../../core/common/errors';
import { basicToken } from '../../core/common/http';
import { tryJson } from '../../core/common/json';
import { createFetch } from '../../core/common/outbound';
import { defineSetting, readSetting } from '../../core/store/settings';
import type { Services } from '../../engine/gate/operation';
import type { Alert } from './alert';
import { AlertFields } from './fields';
import { readAlert } from './formats/alertmanager';

const fetchAlerts = createFetch({ timeoutMs: 20_000 });

export const alertmanagerUrls = defineSetting({
  name: 'Alerts.AlertmanagerUrls',
  description: 'URLs of Alertmanagers. Nocturne asks them which alerts still fire and which are silenced.',
  schema: z
    .array(
      z
        .url({ protocol: /^https?$/ })
        .refine(
          (url) => !/[@?#]/.test(url),
          'must have no login or query. See Alerts.AlertmanagerCredential',
        ),
    )
    .max(16),
  default: [],
});

const alertmanagerCredential = defineSetting({
  name: 'Alerts.AlertmanagerCredential',
  description: "The name of a stored credential, for Basic authentication to Alertmanager's API.",
  schema: z.string().max(255),
  default: '',
});

const listing = z.array(z.looseObject({ fingerprint: z.string(), status: z.object({ state: z.string() }) }));

export type ListedAlert = Alert & { silenced: boolean };

/** Every alert that has not ended, silenced and inhibited ones included. */
export async function listAlerts(
  services: Pick<Services, 'db' | 'vault'>,
  url: string,
  signal: AbortSignal,
): Promise<ListedAlert[]> {
  const response = await fetchAlerts(`${url.replace(/(\/api\/v2(\/alerts)?)?\/?$/, '')}/api/v2/alerts`, {
    headers: await authorization(services),
    signal,
  });
  const reply = tryJson(await response.text().catch(() => ''));
  if (response.status !== 200) throw new Error(`it answered ${response.status}`);
  const { data: items } = listing.safeParse(reply);
  if (!items) throw new Error('its answer is not a whole list of alerts');
  return items.map(({ status, ...item }) => ({
    ...readAlert(item, new AlertFields({ externalURL: url })),
    silenced: status.state === 'suppressed',
  }));
}

async function authorization({ db, vault }: Pick<Services, 'db' | 'vault'>): Promise<Record<string, string>> {
  const name = await readSetting(db, alertmanagerCredential);
  if (!name) return {};
  const [id] = await db.column<number>`select id from credentials where lower(name) = lower(${name})`;
  const { username, password = '' } = await openCredential(db, vault, requireFound(id, `Credential ${name}`));
  return { authorization: `Basic ${basicToken(username, password)}` };
}
