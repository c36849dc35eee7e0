import type { Router } from 'express';
import { z } from 'zod';
import { issuedToken, startSession } from '../../core/access/tokens';
import { Refusal } from '../../core/common/errors';
import { sessionOf } from '../../core/http/authenticate';
import { publicUrlOf } from '../../core/messages/notice';
import { defineOperation } from '../../engine/gate/operation';
import type { RouteTools } from '../../engine/raw-routes';
import { publicEndpoint } from '../../engine/raw-routes';
import { returnFromProvider, sendToProvider } from './flow';
import {
  CALLBACK_PATH,
  describeSignOn,
  LOGIN_PATH,
  removeProvider,
  saveProvider,
  signOnInput,
  signOnView,
  withSecret,
} from './settings';

export const signOnOffer = z.object({ label: z.string().nullable(), loginUrl: z.string().nullable() });

export function mount(router: Router, { services, document }: RouteTools): void {
  document({
    ...publicEndpoint(
      'get-sso-offer',
      '/v1/sso',
      'The single sign-on option for the login page. The fields are null if it is not set up',
    ),
    output: signOnOffer,
  });
  router.get('/v1/sso', async (_request, response) => {
    const [label = null] = await services.db.column<string>`select label from sign_on_provider`;
    response.json({ label, loginUrl: label && (await publicUrlOf(services.db, LOGIN_PATH)) });
  });

  document({
    ...publicEndpoint('begin-sso', LOGIN_PATH, 'For browsers: redirects to the identity provider'),
    input: z.object({
      returnTo: z.string().optional().describe('The page of this site to open after the login'),
    }),
  });
  router.get(LOGIN_PATH, (request, response) => sendToProvider(services, request, response));

  document(
    publicEndpoint('finish-sso', CALLBACK_PATH, 'Where the identity provider sends the browser back to'),
  );
  router.get(CALLBACK_PATH, (request, response) => returnFromProvider(services, request, response));
}

const path = '/v1/sso/provider';
const right = 'administer';

export const operations = [
  defineOperation({
    name: 'get-sso',
    description: 'How single sign-on is set up, and why it last failed',
    route: { method: 'GET', path },
    right,
    input: z.object({}),
    output: signOnView,
    handler: ({ db }) => describeSignOn(db),
  }),
  defineOperation({
    name: 'set-sso',
    description: 'Set up single sign-on, or replace its settings. The issuer has to answer',
    route: { method: 'PUT', path },
    right,
    remote: true,
    input: signOnInput,
    output: signOnView,
    async handler({ db, vault }, input) {
      if (!(await publicUrlOf(db, CALLBACK_PATH))) {
        throw new Refusal('conflict', 'Set Server.PublicUrl first: the provider sends people back to it');
      }
      const provider = await withSecret(db, vault, input);
      await (await import('./provider.js')).discoverIssuer(provider);
      await saveProvider(db, vault, provider, input.mappings);
      return describeSignOn(db);
    },
  }),
  defineOperation({
    name: 'remove-sso',
    description: 'Turn single sign-on off, and end the sessions of its users',
    route: { method: 'DELETE', path },
    right,
    input: z.object({}),
    output: z.void(),
    handler: ({ db }) => removeProvider(db),
  }),
  defineOperation({
    name: 'create-cli-session',
    description:
      'Create a second session for "nocturne login --sso". It ends no later than the current session',
    route: { method: 'POST', path: '/v1/login/cli', status: 201 },
    right: 'signed-in',
    input: z.object({}),
    output: issuedToken,
    handler(context) {
      const { userId, expiresAt } = sessionOf(context);
      return startSession(context.db, userId, expiresAt ?? undefined);
    },
  }),
];
