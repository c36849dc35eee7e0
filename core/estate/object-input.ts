import { isIP } from 'node:net';
import { z } from 'zod';
import { loginFields } from '../access/credentials';
import { id } from '../common/schemas';
import { PLATFORMS } from '../platforms';
import { objectClass } from './objects';

const label = z
  .string()
  .trim()
  .min(1)
  .max(255)
  .regex(/^\P{Cc}*$/u, 'must be one line without control characters');

const labels = z.array(label).max(64);

// Underscores are not legal in host names, but real inventories and resolvers have them.
const HOST_NAME = /^\w[\w.-]*$/;

const address = label.refine(
  (text) => isIP(text) !== 0 || (HOST_NAME.test(text) && !/^[\d.]+$/.test(text)),
  'must be a host name or an IP address, without a port or prefix length',
);

const ssh = loginFields.partial().extend({
  port: z.int().min(1).max(65_535).optional(),
  jumpHostId: id.nullable().optional().describe('The node to connect through'),
  legacyAlgorithms: z.boolean().optional().describe('Also offer SHA-1 and CBC, for old devices'),
  consoleServer: z.boolean().optional().describe('The port leads to a serial console'),
});

export const objectChanges = z
  .strictObject({
    name: label,
    parentId: id,
    aliases: labels,
    tags: labels,
    description: z.string().max(4000),
    address,
    platform: z.enum(PLATFORMS),
    ssh,
    credentialId: id.nullable().describe('A shared credential, or null to inherit one'),
    managed: z.boolean().describe('Applies to everything below it too'),
    responsibleIds: z.array(id).max(64).describe('Users and groups, the first to call first'),
  })
  .partial();
export type ObjectChanges = z.output<typeof objectChanges>;

export const newObject = objectChanges.extend({ class: objectClass, name: label });
export type NewObject = z.output<typeof newObject>;
