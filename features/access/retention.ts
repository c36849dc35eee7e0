import { UNEDITED } from '../../core/devices/refusals';
import type { Db } from '../../core/store/db';

export async function pruneLogins(db: Db): Promise<void> {
  // An API token stays listed for a while, so that its owner can see why it stopped working.
  await db.run`
    delete from tokens where expires_at < now() - case kind when 'api' then interval '90 days' else interval '0' end`;
  await db.run`delete from login_failures where time < now() - interval '1 day'`;
  await db.run`delete from login_addresses where used_at < now() - interval '1 year'`;
  await db.run`delete from account_proofs where proven_at < now() - interval '1 year'`;
  await db.run`delete from account_refusals where not ${UNEDITED}`;
}
