import { z } from 'zod';
import type { Db } from '../store/db';
import { defineSetting, readSetting } from '../store/settings';
import type { Sql } from '../store/sql';
import type { DeliveryView } from './deliveries';
import type { DeliveryAttempt } from './notice';

const retryPeriod = defineSetting({
  name: 'Notifications.RetryPeriod',
  description: 'Seconds after which a notice or a Slack message that cannot be sent is given up',
  schema: z.int().min(1).max(86_400),
  default: 6 * 3600,
});

const LONGEST_RETRY_SECONDS = 600;

/**
 * Claims the delivery whose id the query `next` returns, if it is due. The retry is scheduled before the
 * attempt, so that a crash during the attempt counts as a failure.
 */
export function claimDelivery<Row>(db: Db, next: Sql, firstRetrySeconds: number): Promise<Row | undefined> {
  return db.first<Row>`
    update deliveries set attempts = attempts + 1, attempted_at = now(),
      due_at = now() + make_interval(secs => least(${firstRetrySeconds} * 2 ^ attempts, ${LONGEST_RETRY_SECONDS}))
    where id = (${next}) and state = 'queued' and due_at <= now()
    returning *`;
}

/** Returns the new state, which is `queued` if the delivery will be tried again. */
export async function settleDelivery(
  db: Db,
  deliveryId: number,
  attempt: DeliveryAttempt,
): Promise<DeliveryView['state'] | undefined> {
  const isPermanent = !attempt.sent && attempt.permanent;
  const [state] = await db.column<DeliveryView['state']>`
    update deliveries set error = ${attempt.error}, state = case
      when ${attempt.sent} then 'sent'
      when ${isPermanent} or created_at <= now() - make_interval(secs => ${await readSetting(db, retryPeriod)}) then 'failed'
      else state end
    where id = ${deliveryId} and state <> 'sent' returning state`;
  return state;
}
