import { changePrincipals } from '../../core/access/principals';
import { createUser, userChanges } from '../../core/access/users';
import type { Vault } from '../../core/access/vault';
import type { Db } from '../../core/store/db';
import { recordAudit } from '../../engine/gate/audit';
import { revokeTokensOf } from '../../engine/revocation/tokens';
import { type Claims, claimAt, groupsIn, nameFor, type Person } from './claims';
import { confirmedUntil, EVERYONE, type SignOnProvider } from './settings';

export type Admission =
  | { userId: number }
  /** `detail` is for admins. */
  | { rejected: 'no-group' | 'disabled'; detail: string };

/** Finds or makes the person's user, and gives it exactly the groups that their claim maps to. */
export function provisionUser(
  db: Db,
  vault: Vault,
  person: Person,
  provider: SignOnProvider,
): Promise<Admission> {
  const { issuer, subject, claims, refreshToken } = person;
  const { groupsClaim } = provider;
  return changePrincipals(db, async (tx) => {
    const known = await tx.first<{ id: number; name: string; enabled: boolean }>`
      select id, name, enabled from identities join principals on id = user_id
      where issuer = ${issuer} and subject = ${subject}`;
    if (known && !known.enabled) return { rejected: 'disabled', detail: `${known.name} is disabled.` };

    const groupIds = await mappedGroups(tx, claims, groupsClaim);
    if (groupIds.length === 0) {
      if (known) await revokeAccess(tx, known.id);
      const who = known?.name ?? nameFor(claims);
      return {
        rejected: 'no-group',
        detail: `${who} is in no mapped group. ${describeGroups(person, groupsClaim)}`,
      };
    }
    const userId = known?.id ?? (await enrol(tx, person));
    await setGroups(tx, userId, groupIds);
    await noteConfirmed(tx, userId, provider);
    await tx.run`update identities set refresh_token = ${refreshToken && vault.seal(refreshToken)} where user_id = ${userId}`;
    return { userId };
  });
}

/**
 * Applies what the provider reports between logins, and returns whether the person is still in a mapped group. If not,
 * their tokens are kept, so that a mistake in the mappings does not destroy everyone's tokens.
 */
export function reconfirm(
  db: Db,
  userId: number,
  claims: Claims,
  provider: SignOnProvider,
): Promise<boolean> {
  return changePrincipals(db, async (tx) => {
    const groupIds = await mappedGroups(tx, claims, provider.groupsClaim);
    await setGroups(tx, userId, groupIds);
    if (groupIds.length > 0) await noteConfirmed(tx, userId, provider);
    return groupIds.length > 0;
  });
}

function mappedGroups(tx: Db, claims: Claims, groupsClaim: string): Promise<number[]> {
  return tx.column<number>`
    select distinct group_id from sign_on_mappings
    where claim = any(${[EVERYONE, ...groupsIn(claims, groupsClaim)]}::text[])`;
}

async function noteConfirmed(tx: Db, userId: number, provider: SignOnProvider): Promise<void> {
  await tx.run`
    update identities set valid_until = ${confirmedUntil(provider)}, lapsed = false, checked_at = now()
    where user_id = ${userId}`;
}

async function enrol(tx: Db, { issuer, subject, claims }: Person): Promise<number> {
  const email = claims.email_verified === true ? userChanges.shape.email.safeParse(claims.email).data : null;
  const { id } = await createUser(tx, { username: await freeName(tx, nameFor(claims)), email });
  await tx.run`insert into identities (issuer, subject, user_id) values (${issuer}, ${subject}, ${id})`;
  await recordAudit(tx, { userId: id, operation: 'sso-enrol', result: 'done', details: { issuer, subject } });
  return id;
}

/** The name `admin` is never given out, because `reset-admin` makes the user with that name an administrator. */
async function freeName(tx: Db, wanted: string): Promise<string> {
  const similar = await tx.column<string>`
    select lower(name) from principals where starts_with(lower(name), lower(${wanted}))`;
  const taken = new Set([...similar, 'admin']);
  let name = wanted;
  for (let number = 2; taken.has(name.toLowerCase()); number++) name = `${wanted}-${number}`;
  return name;
}

async function setGroups(tx: Db, userId: number, groupIds: number[]): Promise<void> {
  const change = await tx.one<{ joined: string[]; left: string[] }>`
    with gone as (
      delete from memberships where user_id = ${userId} and group_id <> all(${groupIds}::integer[]) returning group_id
    ), added as (
      insert into memberships (user_id, group_id) select ${userId}, unnest(${groupIds}::integer[])
      on conflict do nothing returning group_id
    )
    select array(select name from added join principals on id = group_id order by name) as joined,
      array(select name from gone join principals on id = group_id order by name) as "left"`;
  if (change.joined.length + change.left.length === 0) return;
  await recordAudit(tx, { userId, operation: 'sso-groups', result: 'done', details: change });
}

/** Rights that were given directly to the user remain, so every way of using them must be removed. */
async function revokeAccess(tx: Db, userId: number): Promise<void> {
  await setGroups(tx, userId, []);
  await tx.run`update identities set valid_until = now(), refresh_token = null where user_id = ${userId}`;
  await revokeTokensOf(tx, userId);
  await tx.run`delete from slack_links where user_id = ${userId}`;
}

function describeGroups({ claims }: Person, groupsClaim: string): string {
  const given = claimAt(claims, groupsClaim);
  if (given !== undefined) return `The claim "${groupsClaim}" holds ${JSON.stringify(given)}.`;
  if (claimAt(claims, `_claim_names.${groupsClaim}`)) {
    return 'The provider left the groups out because there are too many. Have it send only those assigned to Nocturne.';
  }
  return `There is no claim "${groupsClaim}". The provider sent: ${Object.keys(claims).sort().join(', ')}.`;
}
