import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';

/** Each is announced once. The last one says that the token has expired. */
const DAYS_BEFORE = [14, 3, 0];

interface ExpiringToken {
  name: string;
  userId: number;
  username: string;
  expiresAt: Date;
  daysBefore: number;
}

/**
 * Tells a token's user and the admins before a token that is in use expires. Monitoring may be quiet for months, so
 * a token for alerts counts as in use once it was ever used. A token that was made to last less than a day is meant
 * to expire.
 */
export function announceExpiringTokens(db: Db): Promise<void> {
  return db.transaction(async (tx) => {
    const tokens = await tx.all<ExpiringToken>`
      with due as (
        select id, min(days) as days_before
        from tokens, unnest(${DAYS_BEFORE}::integer[]) as days, lateral (select expires_at - make_interval(days => days) as at) notice
        where kind = 'api' and expires_at > greatest(created_at + interval '1 day', now() - interval '7 days')
          and last_used_at is not null and (last_used_at > now() - interval '35 days' or rights = '{send-alerts}')
          and notice.at <= now() and notice.at > coalesce(expiry_announced_at, created_at)
        group by id)
      update tokens set expiry_announced_at = now() from due, principals
      where tokens.id = due.id and principals.id = user_id
      returning tokens.name /* An API token's name is not null. */, user_id, principals.name as username,
        expires_at /* It is not null here. */, days_before /* It is not null. */`;
    for (const token of tokens) await announce(tx, token);
  });
}

async function announce(
  tx: Db,
  { name, userId, username, expiresAt, daysBefore }: ExpiringToken,
): Promise<void> {
  const time = `${expiresAt.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  const hasExpired = daysBefore === 0;
  await postMessage(tx, {
    type: daysBefore === DAYS_BEFORE[0] ? 'informational' : 'alert',
    title: `The token "${name}" of ${username} ${hasExpired ? 'expired' : 'expires'} on ${time}`,
    body: `The program that uses it ${hasExpired ? 'is now' : 'will then be'} refused. Create a new token, give it to that program, and revoke this one.`,
    to: { principalIds: [userId], right: 'administer' },
    link: '/account',
  });
}
