import { z } from 'zod';
import { createApiToken, tokenRequest } from '../../core/access/token-requests';
import { issuedToken } from '../../core/access/tokens';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { bearerOf } from '../../core/http/authenticate';
import { publicUrlOf } from '../../core/messages/notice';
import { defineOperation } from '../../engine/gate/operation';
import { setupStep } from './alert';
import { ALERT_FORMATS } from './formats';
import { addSender, listSenders, senderRow } from './senders';

/** It is pasted into YAML and into a shell, so it may hold only characters that mean nothing there. */
const baseUrl = z
  .string()
  .trim()
  .max(500)
  .regex(
    /^https?:\/\/[\w[][\w.:[\]/~%-]*$/,
    'Give an address such as https://nocturne.example, with no login or query',
  );

export const operations = [
  defineOperation({
    name: 'list-alert-senders',
    description:
      'The monitoring systems that are connected or have sent alerts, with the latest alert of each',
    route: { method: 'GET', path: '/v1/alert-senders' },
    right: 'administer',
    input: z.object({}),
    output: z.object({
      items: z.array(senderRow),
      next: z.null(),
      formats: z.array(z.object({ name: z.string(), label: z.string() })),
      publicUrl: z.string().nullable().describe('The setting Server.PublicUrl'),
    }),
    handler: async ({ db }) => ({
      items: await listSenders(db),
      next: null,
      formats: ALERT_FORMATS.map(({ name, label }) => ({ name, label })),
      publicUrl: await publicUrlOf(db, ''),
    }),
  }),
  defineOperation({
    name: 'create-alert-sender',
    description:
      'Connect a monitoring system. Creates a token that can only send alerts, and returns the steps to follow with it. The token does not expire unless `expiresAt` is given',
    route: { method: 'POST', path: '/v1/alert-senders', status: 201 },
    right: 'administer',
    input: tokenRequest.omit({ rights: true }).extend({
      format: z.enum(ALERT_FORMATS.map(({ name }) => name)),
      baseUrl: baseUrl
        .optional()
        .describe("Nocturne's address as the sender reaches it. The default is Server.PublicUrl"),
    }),
    output: issuedToken.pick({ token: true, expiresAt: true }).extend({
      tokenId: id,
      url: z.string().describe('Where it posts its alerts'),
      steps: z.array(setupStep),
    }),
    async handler(context, { format: formatName, baseUrl: given, ...request }) {
      const { db } = context;
      const format = requireFound(
        ALERT_FORMATS.find(({ name }) => name === formatName),
        `The format ${formatName}`,
      );
      const base = (given ?? (await publicUrlOf(db, '')))?.replace(/\/+$/, '');
      if (!base) throw new Refusal('invalid', "baseUrl: Give Nocturne's address, or set Server.PublicUrl");

      const issued = await createApiToken(db, bearerOf(context), { ...request, rights: ['send-alerts'] });
      await addSender(db, issued.id, format);
      const { token, expiresAt } = issued;
      const url = `${base}/v1/intake/${format.name}`;
      return { tokenId: issued.id, token, expiresAt, url, steps: format.setupSteps({ url, token }) };
    },
  }),
];
