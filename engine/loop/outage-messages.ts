import { shorten } from '../../core/common/text';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { type Models, SLOTS } from '../providers/types';
import type { Run } from './runs';

const LINK = '/admin/providers';
const NAME_LENGTH = 200;

/** Sends one message per outage, to admins and to the users whose runs and operators need the provider. */
export async function announceOutage(
  tx: Db,
  models: Models,
  { provider, reason }: { provider: string; reason: string },
  run: Run,
): Promise<void> {
  const slots = SLOTS.filter((slot) => models.providerOf({ slot }) === provider);
  const principalIds = await tx.column<number>`
    select user_id from runs where kind <> 'operator' and (id = ${run.id} or (waits_for = ${provider} and state = 'queued'))
    union select owner_id from operators where enabled and model_slot = any(${slots})`;
  await tx.run`update provider_outages set told_ids = ${principalIds} where provider = ${provider}`;
  await postMessage(tx, {
    type: 'alert',
    title: models.providerOf(run.model)
      ? `The model provider ${shorten(provider, NAME_LENGTH)} is not working`
      : 'A model provider is missing',
    body: `${reason}\n\nOperators and background tasks that need it are waiting. They continue automatically when it answers again.`,
    to: { principalIds, right: 'administer' },
    link: LINK,
  });
}

export async function announceRecovery(tx: Db, provider: string, principalIds: number[]): Promise<void> {
  await postMessage(tx, {
    type: 'informational',
    title: `The model provider ${shorten(provider, NAME_LENGTH)} is working again`,
    body: 'The work that was waiting for it has resumed.',
    to: { principalIds, right: 'administer' },
    link: LINK,
  });
}
