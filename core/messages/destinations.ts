import { z } from 'zod';

export const webUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
  .max(2000)
  .refine(
    (text) => !URL.parse(text)?.username && !URL.parse(text)?.password,
    'must hold no user name or password',
  );

/** For a URL that a credential is sent to. */
export const secureUrl = webUrl.refine((text) => {
  const url = URL.parse(text);
  return url?.protocol !== 'http:' || /^(localhost|127\.[\d.]+|\[::1\])$/.test(url.hostname);
}, 'must be an https URL');

export const optionalWebUrl = z.union([z.literal(''), webUrl], 'must be an http or https URL, or empty');

const secret = z.string().min(1).max(1024);
const mailAddress = z.email({ pattern: z.regexes.html5Email }).max(254);

const mail = z
  .strictObject({
    kind: z.literal('email'),
    host: z.union([z.hostname(), z.ipv6()], 'must be a host name or an IP address, without a port'),
    port: z
      .int()
      .min(1)
      .max(65_535)
      .optional()
      .describe('By default 587 for starttls, 465 for tls and 25 for none'),
    security: z.enum(['starttls', 'tls', 'none']).default('starttls'),
    ca: z
      .string()
      .max(65_536)
      .includes('-----BEGIN CERTIFICATE-----', 'must be a certificate in PEM form')
      .optional()
      .describe("A CA certificate to trust instead of the system's CAs"),
    username: secret.optional(),
    password: secret.optional(),
    from: mailAddress,
    to: z.array(mailAddress).min(1).max(50),
  })
  .refine(({ username, password }) => !username === !password, {
    path: ['password'],
    message: 'give a username and a password, or neither',
  })
  .refine(({ security, password }) => security !== 'none' || !password, {
    path: ['security'],
    message: 'a password is never sent without TLS',
  });
export type MailDestination = z.output<typeof mail>;

export const destination = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('webhook'),
    url: webUrl,
    secret: secret.optional().describe('The key that requests are signed with'),
  }),
  z.strictObject({ kind: z.literal('slack'), url: webUrl }),
  z.strictObject({ kind: z.literal('mattermost'), url: webUrl }),
  z.strictObject({ kind: z.literal('teams'), url: webUrl }),
  z.strictObject({
    kind: z.literal('pagerduty'),
    routingKey: z.string().trim().length(32, 'must be the 32 characters of an Events API v2 integration key'),
    url: secureUrl
      .default('https://events.pagerduty.com/v2/enqueue')
      .describe('For an account in the EU, https://events.eu.pagerduty.com/v2/enqueue'),
  }),
  mail,
]);
export type ChannelDestination = z.output<typeof destination>;

export const channelKind = z.enum(destination.options.map(({ shape }) => shape.kind.value));
