import { createHmac } from 'node:crypto';
import { z } from 'zod';
import { type Credential, openCredential } from '../access/credentials';
import type { Vault } from '../access/vault';
import { id, timestamp } from '../common/schemas';
import { postMessage } from '../messages/post';
import { batched } from '../store/batched';
import type { Db } from '../store/db';
import { oldestFirst, type Page, type PageRequest, toPage } from '../store/page';
import { json, type Sql, sql } from '../store/sql';
import { CREDENTIAL_VERSION, type SshRoute, sshServerKey } from './routes';

const NODES_TO_SUSPEND = 3;
/** The cool-down before a rejected secret is sent to the same node again. */
export const COOLDOWN_MINUTES = 15;

const STAGES = ['login', 'enable', 'sudo'] as const;
const SECRET_NAMES = { login: 'SSH credential', enable: 'enable password', sudo: 'sudo password' };

/** One secret, about to be given to one node. */
export interface CredentialAttempt {
  route: SshRoute;
  account: string;
  stage: (typeof STAGES)[number];
}

export interface LockoutState {
  suspended: boolean;
  /** This node refused it a short while ago. */
  resting: boolean;
  /** This node refused it, however long ago. */
  refused: boolean;
  /** Changes each time that a trial proves the account. Null after a refusal. */
  proof: string | null;
}

/** Devices lock accounts, not credentials, and 300 nodes may each hold their own copy of one login. */
export function accountOf(vault: Vault, { username, password, privateKey }: Credential): string {
  const login = JSON.stringify([username, password, privateKey]);
  return createHmac('sha256', vault.derive('accounts')).update(login).digest('base64url');
}

export const UNEDITED = sql`exists (
  select from credentials where credentials.id = credential_id and ${CREDENTIAL_VERSION} = credential_version)`;

function refusalsOf({ account, stage }: CredentialAttempt): Sql {
  return sql`account = ${account} and stage = ${stage} and ${UNEDITED}`;
}

export const readLockoutState = batched((db, attempts: readonly CredentialAttempt[]) => {
  const asked = attempts.map(({ route, account, stage }) => ({
    account,
    stage,
    node: route.nodeId,
    server: sshServerKey(route),
  }));
  const here = sql`node_id = asked.node`;
  const lately = sql`endpoint = asked.server and refused_at > now() - make_interval(mins => ${COOLDOWN_MINUTES})`;
  return db.prepared.all<LockoutState>`
    select standing.*,
      (select extract(epoch from proven_at)::text from account_proofs
        where account = asked.account and stage = asked.stage) as proof
    from rows from (json_to_recordset(${json(asked)}) as (account text, stage text, node integer, server text))
      with ordinality as asked(account, stage, node, server, position),
      lateral (
        select count(suspended_at) > 0 as suspended,
          count(*) filter (where ${here} and ${lately}) > 0 as resting,
          count(*) filter (where ${here}) > 0 as refused
        from account_refusals where account = asked.account and stage = asked.stage and ${UNEDITED}) standing
    order by position`;
});

export async function recordLoginSuccess(db: Db, { account, stage }: CredentialAttempt): Promise<void> {
  await db.run`
    insert into account_proofs (account, stage) values (${account}, ${stage})
    on conflict (account, stage) do update set proven_at = now()`;
}

export async function clearRefusal(db: Db, attempt: CredentialAttempt): Promise<void> {
  await db.run`
    delete from account_refusals
    where ${refusalsOf(attempt)} and node_id = ${attempt.route.nodeId} and suspended_at is null`;
}

export function recordRefusal(db: Db, attempt: CredentialAttempt): Promise<void> {
  const { route, account, stage } = attempt;
  return db.transaction(async (tx) => {
    await tx.serialize(`refusals ${account}`);
    if ((await readLockoutState(tx, attempt)).suspended) return;
    await tx.run`
      with disproved as (delete from account_proofs where account = ${account} and stage = ${stage})
      insert into account_refusals (account, stage, node_id, endpoint, credential_id, credential_version)
      values (${account}, ${stage}, ${route.nodeId}, ${sshServerKey(route)}, ${route.credential.id},
        ${route.credential.version})
      on conflict (account, stage, node_id) do update set endpoint = excluded.endpoint,
        credential_id = excluded.credential_id, credential_version = excluded.credential_version,
        refused_at = now(), suspended_at = null`;
    await suspendIfDue(tx, attempt);
  });
}

async function suspendIfDue(tx: Db, attempt: CredentialAttempt): Promise<void> {
  // Occasional refusals that are days apart do not add up to a suspension.
  const recent = sql`${refusalsOf(attempt)} and refused_at > now() - interval '1 day'`;
  const nodes = await tx.column<string>`
    update account_refusals set suspended_at = now()
    where ${recent} and (select count(*) from account_refusals where ${recent}) >= ${NODES_TO_SUSPEND}
    returning (select name from objects where id = node_id)`;
  if (nodes.length === 0) return;
  await postMessage(tx, {
    type: 'alert',
    title: `${secretOf(attempt)} is suspended`,
    body:
      `It was refused by ${nodes.sort().join(', ')}. Nocturne has stopped sending it, so that the account ` +
      `is not locked. ${remedyFor(attempt.route)}`,
    to: { right: 'administer' },
  });
}

export function secretOf({ route, stage }: Pick<CredentialAttempt, 'route' | 'stage'>): string {
  return `The ${SECRET_NAMES[stage]} of ${route.credential.username}`;
}

export function remedyFor({ credential }: SshRoute): string {
  return `An admin can correct the credential, or resume it: POST /v1/credentials/${credential.id}/resume`;
}

export const suspendedCredential = z.object({
  id,
  username: z.string(),
  stages: z.array(z.enum(STAGES)).describe('The steps for which the credential is not being used'),
  refusedBy: z.array(z.string()).describe('Node names'),
  suspendedAt: timestamp,
});
type SuspendedCredential = z.output<typeof suspendedCredential>;

export async function listSuspendedCredentials(
  db: Db,
  page: PageRequest,
): Promise<Page<SuspendedCredential>> {
  const rows = await db.all<SuspendedCredential>`
    select id, username, stages, refused_by, suspended_at from credentials join (
      select credential_id as id, array_agg(distinct stage) as stages, min(suspended_at) as suspended_at,
        array_agg(distinct (select name from objects where id = node_id)) as refused_by
      from account_refusals where suspended_at is not null and ${UNEDITED} group by credential_id
    ) suspended using (id)
    where true ${oldestFirst(sql`id`, page)}`;
  return toPage(rows, page);
}

/** Forgets every refusal of the credential's login, so that it is tried again, on one node first. */
export async function resumeCredential(db: Db, vault: Vault, credentialId: number): Promise<void> {
  const account = accountOf(vault, await openCredential(db, vault, credentialId));
  await db.run`delete from account_refusals where account = ${account}`;
}
