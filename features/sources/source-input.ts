import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { objectRef } from '../../core/estate/objects';

export const sourceKind = z.enum(['netbox', 'librenms', 'netxms', 'prometheus', 'http']);
export type SourceKind = z.output<typeof sourceKind>;

const httpMethod = z.enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE']);
export type HttpMethod = z.output<typeof httpMethod>;

export const sourceRef = z.union([id, z.string().min(1).max(100)]).describe("The source's name or id");
export type SourceRef = z.output<typeof sourceRef>;

const baseUrl = z
  .url({ protocol: /^https?$/, abort: true })
  .max(2000)
  .refine((text) => {
    const { username, password, search, hash } = new URL(text);
    return !(username || password || search || hash);
  }, 'must have no login, query or fragment');

const login = z.strictObject({
  token: z
    .string()
    .trim()
    .max(8192)
    .regex(/^[ -~]{4,}$/, 'must be one line of at least 4 ASCII characters')
    .optional(),
  header: z
    .string()
    .regex(/^[A-Za-z][\w-]{0,99}$/, 'must be the name of a header')
    .optional()
    .describe('Send the token as the whole value of this header, instead of as a bearer token'),
  username: z.string().min(1).max(255).optional(),
  password: z.string().min(1).max(1024).optional(),
});
export type SourceLogin = z.output<typeof login>;

export const sourceSettings = z
  .object({
    ca: z.string().max(32_768).describe("In PEM form, if the system does not trust the server's"),
    filter: z.string().max(2000).describe("NetBox: a query in its API's terms, as in site=ams&tag=core"),
    virtualMachines: z.boolean().describe('NetBox: sync these as well as devices'),
    methods: z.array(httpMethod).min(1).max(5).describe('HTTP: those that may be used; GET by default'),
  })
  .partial();

export const sourceChanges = z
  .strictObject({
    name: z
      .string()
      .regex(/^[a-z][a-z0-9-]{0,39}$/, 'must be up to 40 lower-case letters, digits and dashes'),
    url: baseUrl,
    description: z.string().trim().max(2000).describe('Tells models what it holds and how to ask'),
    login: login.nullable().describe('Replaced as a whole, and never returned'),
    container: objectRef.describe(
      'New nodes go here, and whoever may read it may query; the root by default',
    ),
    syncMinutes: z
      .int()
      .min(5)
      .max(10_080)
      .nullable()
      .describe('Sync this often; only on request by default'),
    ...sourceSettings.shape,
  })
  .partial();
export type SourceChanges = z.output<typeof sourceChanges>;

export const newSource = sourceChanges.required({ name: true, url: true }).extend({ kind: sourceKind });

const ONLY_FOR: Record<string, SourceKind[]> = {
  syncMinutes: ['netbox', 'librenms', 'netxms'],
  filter: ['netbox'],
  virtualMachines: ['netbox'],
  methods: ['http'],
  header: ['prometheus', 'http'],
  username: ['netxms', 'prometheus', 'http'],
};

export function requireUsableSource(kind: SourceKind, { login, ...changes }: SourceChanges): void {
  const refuse = (reason: string): never => {
    throw new Refusal('invalid', reason);
  };
  for (const [field, value] of Object.entries({ ...changes, ...login })) {
    if (value && ONLY_FOR[field]?.includes(kind) === false) refuse(`${field}: a ${kind} source has none`);
  }
  if (changes.ca && !changes.ca.includes('-----BEGIN CERTIFICATE-----')) refuse('ca: it is not in PEM form');
  if (changes.ca?.includes('PRIVATE KEY')) refuse('ca: it holds a private key. Give the certificate only');
  if (!login) return;
  if (!login.username !== !login.password) refuse('login: username and password go together');
  if (!login.token === !login.password) refuse('login: give either a token, or a username and password');
  if (login.header && !login.token) refuse('login.header: there is no token to put in it');
}
