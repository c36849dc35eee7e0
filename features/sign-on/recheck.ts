import { endSessions } from '../../core/access/tokens';
import { messageOf } from '../../core/common/errors';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { recordAudit } from '../../engine/gate/audit';
import type { Services } from '../../engine/gate/operation';
import { holdWorkOfUser } from '../../engine/revocation/hold-work';
import { reconfirm } from './accounts';
import { loadProvider, noteFailure, type SignOnProvider } from './settings';

const CHECK_EVERY = '15 minutes';
const CHECKS_PER_PASS = 50;

type Needs = Pick<Services, 'db' | 'vault' | 'redact'>;

interface Due {
  userId: number;
  subject: string;
  refreshToken: Buffer;
}

/** Asks the provider about the people who are due, and holds the work of those whom it no longer confirms. */
export async function recheckSignOns(services: Needs): Promise<void> {
  const { db, vault } = services;
  const provider = await loadProvider(db, vault);
  if (provider) {
    const due = await db.all<Due>`
      update identities set checked_at = now() where user_id in (
        select user_id from identities join principals on id = user_id
        where enabled and refresh_token is not null and checked_at < now() - ${CHECK_EVERY}::interval
        order by checked_at limit ${CHECKS_PER_PASS} for update of identities skip locked)
      returning user_id, subject, refresh_token`;
    await Promise.all(due.map((person) => recheck(services, provider, person)));
  }
  await db.transaction(holdLapsed);
}

/**
 * While the provider is down, nobody is confirmed or removed. Each person's confirmation just runs until it expires.
 */
async function recheck({ db, vault, redact }: Needs, provider: SignOnProvider, due: Due): Promise<void> {
  const { userId, subject, refreshToken } = due;
  const { refreshPerson } = await import('./provider.js');
  // The person may log in meanwhile, and that login's token must stay.
  const replaceToken = (token: string | null): Promise<number> => db.run`
    update identities set refresh_token = ${token && vault.seal(token)}
    where user_id = ${userId} and refresh_token = ${refreshToken}`;
  try {
    const claims = await refreshPerson(provider, subject, vault.open<string>(refreshToken), replaceToken);
    const isGone = claims ? !(await reconfirm(db, userId, claims, provider)) : (await replaceToken(null)) > 0;
    if (isGone)
      await db.run`update identities set valid_until = least(valid_until, now()) where user_id = ${userId}`;
  } catch (error) {
    await noteFailure(
      db,
      await redact(`The provider could not be asked about user ${userId}: ${messageOf(error)}`),
    );
  }
}

/** `loadActor` already refuses these users. This stops their work in an orderly way, and tells the admins. */
async function holdLapsed(tx: Db): Promise<void> {
  const lapsed = await tx.all<{ userId: number; name: string; hasTokens: boolean }>`
    update identities set lapsed = true from principals
    where id = user_id and valid_until <= now() and not lapsed and password_hash is null
    returning user_id, name,
      enabled and exists (select from tokens where user_id = principals.id and tokens.kind = 'api') as has_tokens`;
  for (const { userId, name, hasTokens } of lapsed) {
    const reason = `The identity provider no longer confirms ${name}.`;
    await endSessions(tx, userId);
    await holdWorkOfUser(tx, userId, reason);
    await recordAudit(tx, { userId, operation: 'sso-lapse', result: 'done' });
    if (!hasTokens) continue;
    await postMessage(tx, {
      type: 'alert',
      title: `The API tokens of ${name} are refused`,
      body: `${reason} Their tokens work again when they next log in through single sign-on.`,
      to: { right: 'administer' },
      link: '/admin/tokens',
    });
  }
}
