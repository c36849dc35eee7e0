import { z } from 'zod';
import {
  confirmTokens,
  createApiToken,
  listTokens,
  managedBy,
  rotateToken,
  tokenFilter,
  tokenRequest,
} from '../../core/access/token-requests';
import { issuedToken, tokenRow } from '../../core/access/tokens';
import { requireFound } from '../../core/common/errors';
import { byId, id } from '../../core/common/schemas';
import { bearerOf } from '../../core/http/authenticate';
import { pageOf } from '../../core/store/page';
import { sql } from '../../core/store/sql';
import { defineOperation } from '../../engine/gate/operation';
import { revocation, revokeTokens } from '../../engine/revocation/tokens';

export const operations = [
  defineOperation({
    name: 'create-token',
    description:
      'Creates an API token. It cannot have more rights or expire later than the token that creates it',
    route: { method: 'POST', path: '/v1/tokens', status: 201 },
    right: 'signed-in',
    input: tokenRequest,
    output: issuedToken,
    handler: (context, input) => createApiToken(context.db, bearerOf(context), input),
  }),
  defineOperation({
    name: 'list-tokens',
    description: "The caller's API tokens or sessions. Admins see everybody's.",
    route: { method: 'GET', path: '/v1/tokens' },
    right: 'signed-in',
    input: tokenFilter,
    output: pageOf(tokenRow),
    handler: (context, filter) => listTokens(context.db, bearerOf(context), filter),
  }),
  defineOperation({
    name: 'revoke-token',
    description: 'Revokes a session, or an API token with the tokens that it made, and holds their work',
    route: { method: 'DELETE', path: '/v1/tokens/:id' },
    right: 'signed-in',
    input: byId,
    output: revocation,
    async handler(context, input) {
      const outcome = await revokeTokens(
        context.db,
        sql`id = ${input.id} and ${managedBy(bearerOf(context))}`,
      );
      requireFound(outcome.revoked[0], `Token ${input.id}`);
      return outcome;
    },
  }),
  defineOperation({
    name: 'rotate-token',
    description:
      'Gives an API token a new secret. The old secret stops working. Tokens and work created with it continue',
    route: { method: 'POST', path: '/v1/tokens/:id/rotate' },
    right: 'signed-in',
    input: byId,
    output: issuedToken,
    handler: (context, input) => rotateToken(context.db, bearerOf(context), input.id),
  }),
  defineOperation({
    name: 'confirm-tokens',
    description: 'Reactivates API tokens that a restore suspended. If one fails, none is reactivated',
    route: { method: 'POST', path: '/v1/tokens/confirm' },
    right: 'administer',
    input: z.object({ ids: z.array(id).min(1).max(1000) }),
    output: z.void(),
    handler: ({ db }, { ids }) => confirmTokens(db, ids),
  }),
];
