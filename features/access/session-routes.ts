import type { Router } from 'express';
import { z } from 'zod';
import { hasRight, RIGHTS } from '../../core/access/actor';
import { checkPassword } from '../../core/access/login';
import { givenPassword, newPassword } from '../../core/access/passwords';
import { deleteTokens } from '../../core/access/tokens';
import { updateUser } from '../../core/access/users';
import { Refusal } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import {
  bearerOf,
  clearSessionCookie,
  refuseCrossSite,
  setSessionCookie,
} from '../../core/http/authenticate';
import { readJsonBody } from '../../core/http/json-body';
import { parseInput } from '../../engine/gate/checks';
import { gatherInput } from '../../engine/gate/gather-input';
import { defineOperation } from '../../engine/gate/operation';
import { perform } from '../../engine/gate/perform';
import type { RouteTools } from '../../engine/raw-routes';
import { logIn } from './log-in';

export const credentials = z.object({
  username: z.string().min(1).max(256),
  password: givenPassword,
  cookie: z
    .boolean()
    .optional()
    .describe('For browsers: put the token in an HttpOnly cookie, not in the reply'),
});

export const session = z.object({
  token: z.string().optional(),
  userId: id,
  userName: z.string(),
  expiresAt: timestamp,
});

const logOut = defineOperation({
  name: 'logout',
  description: 'Ends the session. An API token is revoked with DELETE /v1/tokens/{id} instead.',
  route: { method: 'POST', path: '/v1/logout' },
  right: 'signed-in',
  input: z.object({}),
  output: z.void(),
  async handler(context) {
    const bearer = bearerOf(context);
    if (bearer.token.kind === 'api') {
      throw new Refusal(
        'invalid',
        `This is an API token. Revoke it with DELETE /v1/tokens/${bearer.token.id}.`,
      );
    }
    await deleteTokens(context.db, [bearer.token.id]);
  },
});

export function mount(router: Router, { services, authenticate, document }: RouteTools): void {
  document({
    name: 'login',
    description: 'Starts a session, which lasts until it has gone unused for 30 days',
    route: { method: 'POST', path: '/v1/login', status: 201 },
    right: 'anyone',
    input: credentials,
    output: session,
  });
  router.post('/v1/login', async (request, response) => {
    await readJsonBody(request, response);
    const input = parseInput(credentials, gatherInput(credentials, { body: request.body }));
    if (input.cookie) refuseCrossSite(request);
    const { token, userId, username, expiresAt } = await logIn(
      services.db,
      request,
      input.username,
      input.password,
    );
    if (input.cookie) setSessionCookie(response, token);
    response
      .status(201)
      .json({ token: input.cookie ? undefined : token, userId, userName: username, expiresAt });
  });

  document(logOut);
  router.post(logOut.route.path, async (request, response) => {
    await perform(await authenticate(request, response, logOut.right), logOut, {});
    clearSessionCookie(response);
    response.status(204).end();
  });
}

export const operations = [
  defineOperation({
    name: 'get-status',
    description: 'Who the caller is, and the system rights that this token gives them',
    route: { method: 'GET', path: '/v1/status' },
    right: 'signed-in',
    input: z.object({}),
    output: z.object({
      userId: id,
      userName: z.string(),
      rights: z.array(z.enum(RIGHTS)),
      hasControl: z.boolean().describe('The caller has "control" of at least one object'),
    }),
    handler: async ({ actor }) => ({
      userId: actor.id,
      userName: actor.name,
      rights: actor.rights,
      hasControl: hasRight(actor, 'administer') || actor.grants.control.length > 0,
    }),
  }),
  defineOperation({
    name: 'change-password',
    description: "Changes the caller's password and ends their other sessions",
    route: { method: 'POST', path: '/v1/password' },
    right: 'signed-in',
    input: z.object({ currentPassword: givenPassword, newPassword }),
    output: z.void(),
    // Not in a transaction, because the refusal would roll back the count of failed attempts.
    remote: true,
    async handler(context, input) {
      const { id: userId, name: username, token } = bearerOf(context);
      const attempt = { username, password: input.currentPassword, address: `a token of user ${userId}` };
      if (!(await checkPassword(context.db, attempt)))
        throw new Refusal('invalid', 'currentPassword: wrong password');
      await updateUser(context.db, userId, { password: input.newPassword }, token.id);
    },
  }),
];
