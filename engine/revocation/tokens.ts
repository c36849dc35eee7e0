import { z } from 'zod';
import { deleteTokens, lockWithDescendants, tokenRow } from '../../core/access/tokens';
import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import { voidApprovalsBy } from './approvals';
import { holdWorkOfTokens } from './hold-work';
import { holdView } from './holds';

export const revocation = z.object({
  revoked: z
    .array(tokenRow.pick({ id: true, name: true, username: true }))
    .describe('The token, and every token that was created from it, directly or indirectly'),
  held: z
    .array(holdView.pick({ id: true, description: true, owner: true }))
    .describe('The holds on the work that they started'),
  approvalsWithdrawn: z.int().describe('Approvals that they gave, for calls that were not yet sent'),
});
export type Revocation = z.output<typeof revocation>;

const REASON = 'The API token that started this work was revoked.';

/** Revokes the matching tokens and all tokens created from them, and puts their work on hold. */
export async function revokeTokens(tx: Db, condition: Sql): Promise<Revocation> {
  const tokens = await lockWithDescendants(tx, condition);
  const revoked = tokens.map(({ id, name, username }) => ({ id, name, username }));
  const ids = revoked.map(({ id }) => id);
  const approvalsWithdrawn = await voidApprovalsBy(tx, ids, 'The API token that approved it was revoked.');
  const held = await holdWorkOfTokens(tx, ids, REASON);
  await deleteTokens(tx, ids);
  return { revoked, held, approvalsWithdrawn };
}

export function revokeTokensOf(tx: Db, userId: number): Promise<Revocation> {
  return revokeTokens(tx, sql`user_id = ${userId}`);
}
