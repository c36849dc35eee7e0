import type { Feature } from '../../engine/feature';
import { operations as credentialOperations } from './credential-routes';
import { operations as grantOperations } from './grant-routes';
import { pruneLogins } from './retention';
import { mount, operations as sessionOperations } from './session-routes';
import { announceExpiringTokens } from './token-expiry';
import { operations as tokenOperations } from './token-routes';
import { operations as userOperations } from './user-routes';

export { logIn } from './log-in';

export const feature = {
  operations: [
    ...credentialOperations,
    ...grantOperations,
    ...sessionOperations,
    ...tokenOperations,
    ...userOperations,
  ],
  mount,
  retention: [pruneLogins],
  upkeep: ({ db }) => announceExpiringTokens(db),
} as const satisfies Feature;
