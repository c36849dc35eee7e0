import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { hasRight } from '../../core/access/actor';
import { loadBearer } from '../../core/access/tokens';
import { id, timestamp } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { alertAlarmKey, type Format } from './alert';
import type { ParsedAlerts } from './read-body';

/** In a storm, a sender's row is written at most this often. */
const NOTED_EVERY_MS = 5000;

export const senderRow = z.object({
  tokenId: id.describe('Revoke this token to disconnect the sender'),
  name: z.string(),
  format: z.string(),
  username: z.string().describe("The token's user"),
  expiresAt: timestamp.nullable(),
  refused: z
    .boolean()
    .describe('Its token has expired or is suspended, or its user is disabled or lacks the right'),
  heardAt: timestamp.nullable().describe('Its latest delivery, to within five seconds'),
  unreadable: z.boolean().describe('That delivery could not be read'),
  alarmId: id.nullable().describe('The alarm of that delivery. A test has none'),
  message: z.string().nullable(),
  node: z.string().nullable().describe('The node that the alert was matched with'),
});
type Sender = z.output<typeof senderRow>;

export async function addSender(db: Db, tokenId: number, format: Format): Promise<void> {
  await db.run`insert into alert_senders (token_id, format) values (${tokenId}, ${format.name})`;
}

/** Returns the function that notes a delivery. A token that was made elsewhere becomes a sender with its first one. */
export function deliveryRecorder(
  db: Db,
  format: Format,
): (tokenId: number, delivery: ParsedAlerts) => Promise<void> {
  const noted = new LRUCache<number, boolean>({ max: 1000, ttl: NOTED_EVERY_MS });
  return async (tokenId, { alerts, fault }) => {
    const unreadable = fault !== undefined;
    if (noted.get(tokenId) === unreadable) return;
    noted.set(tokenId, unreadable);
    const alert = alerts.findLast(({ status }) => status !== 'test');
    await db.run`
      insert into alert_senders (token_id, format, heard_at, alert_key, unreadable)
      select id, ${format.name}, now(), ${alert && alertAlarmKey(format.name, alert.identity)}, ${unreadable}
      from tokens where id = ${tokenId} for key share
      on conflict (token_id, format) do update
        set heard_at = excluded.heard_at, alert_key = excluded.alert_key, unreadable = excluded.unreadable`;
  };
}

export async function listSenders(db: Db): Promise<Sender[]> {
  const rows = await db.all<Omit<Sender, 'refused'>>`
    select token_id, tokens.name /* An API token's name is not null. */, format, principals.name as username, expires_at,
      alert_senders.heard_at, unreadable, alarms.id as alarm_id, alarms.message, objects.name as node
    from alert_senders join tokens on tokens.id = token_id join principals on principals.id = tokens.user_id
    left join alerts on alerts.key = alert_key
    left join alarms on alarms.id = alerts.alarm_id
    left join objects on objects.id = alarms.object_id
    order by token_id desc, format`;
  return Promise.all(
    rows.map(async (row) => {
      const bearer = await loadBearer(db, row.tokenId);
      return { ...row, refused: !bearer || !hasRight(bearer, 'send-alerts') };
    }),
  );
}
