import pLimit from 'p-limit';
import { logger } from '../common/log';
import { pluralize } from '../common/text';
import type { Db } from '../store/db';
import { type Sql, sql } from '../store/sql';
import { verifyPassword } from './passwords';

const log = logger('access');

const WINDOW = sql`interval '10 minutes'`;
const MAX_FAILURES = { accountFromAddress: 10, address: 50, account: 50 };

/** Parallel guesses queue here, so that they cannot bypass the failure limit or use all of Node's threads. */
const limitConcurrency = pLimit(2);

export class TooManyFailures extends Error {
  constructor(readonly retryAfterSeconds: number) {
    super(`Too many failed logins. Try again in ${pluralize(Math.ceil(retryAfterSeconds / 60), 'minute')}.`);
  }
}

export interface LoginAttempt {
  username: string;
  password: string;
  address: string;
}

export interface VerifiedPassword {
  id: number;
  passwordHash: string | null;
}

/** Undefined unless the password is right. An unknown or disabled user is treated like a wrong password. */
export function checkPassword(
  db: Db,
  { username, password, address }: LoginAttempt,
): Promise<VerifiedPassword | undefined> {
  return limitConcurrency(async () => {
    const account = accountOf(username);
    const user = await db.first<VerifiedPassword & { knownAddress: boolean }>`
      select id, password_hash,
        exists (select from login_addresses where user_id = id and address = ${address}) as known_address
      from principals where lower(name) = lower(${username}) and kind = 'user' and enabled`;
    await refuseIfLimited(db, account, address, user?.knownAddress ?? false);

    if ((await verifyPassword(password, user?.passwordHash)) && user) {
      await db.run`
        with forgiven as (delete from login_failures where account = ${account} and address = ${address})
        insert into login_addresses values (${user.id}, ${address})
        on conflict (user_id, address) do update set used_at = now()`;
      return user;
    }
    await db.run`
      with forgotten as (delete from login_failures where time < now() - ${WINDOW})
      insert into login_failures (account, address) values (${account}, ${address})`;
    log.warn({ userId: user?.id, address }, 'a login failed');
    return undefined;
  });
}

/**
 * Locks the user's row until the transaction ends, so that a login in progress cannot survive a password
 * change.
 */
export async function isPasswordCurrent(tx: Db, { id, passwordHash }: VerifiedPassword): Promise<boolean> {
  const held = await tx.run`
    select from principals where id = ${id} and password_hash = ${passwordHash} and enabled for share`;
  return held > 0;
}

export async function clearLoginFailures(db: Db, username: string): Promise<void> {
  await db.run`delete from login_failures where account = ${accountOf(username)}`;
}

function accountOf(username: string): Sql {
  return sql`sha256(convert_to(lower(${username}), 'utf8'))`;
}

async function refuseIfLimited(db: Db, account: Sql, address: string, knownAddress: boolean): Promise<void> {
  const reachedAt = (limit: number, condition: Sql): Sql =>
    sql`(select time from login_failures where ${condition} order by time desc offset ${limit - 1} limit 1)`;
  const { seconds } = await db.one<{ seconds: number | null }>`
    select ceil(extract(epoch from greatest(
      ${reachedAt(MAX_FAILURES.accountFromAddress, sql`account = ${account} and address = ${address}`)},
      ${reachedAt(MAX_FAILURES.address, sql`address = ${address}`)},
      ${reachedAt(MAX_FAILURES.account, sql`account = ${account} and not ${knownAddress}`)}
    ) + ${WINDOW} - now()))::integer as seconds`;
  if (seconds !== null && seconds > 0) throw new TooManyFailures(seconds);
}
