import { z } from 'zod';
import { defineOperation } from '../../gate/operation';
import { PRESETS, PROVIDER_TYPES } from '../presets';
import { isNamed } from '../routing';
import { SLOTS } from '../types';
import { createProvider, deleteProvider, loadKnownProviders, updateProvider } from './edit';
import { providerFields, providerSettings } from './fields';
import type { StoredProvider } from './rows';
import { splitSecrets } from './secrets';

const newName = z
  .string()
  .regex(/^[a-z\d][\w.-]{0,63}$/i, 'Use up to 64 letters, digits, dots, dashes and underscores')
  // Outages are tracked under this name while no provider serves a slot.
  .refine((name) => name.toLowerCase() !== 'none', 'The name "none" is reserved');

const storedProvider = providerSettings.extend({
  name: z.string(),
  slots: z.array(z.enum(SLOTS)),
  secrets: z
    .array(z.string())
    .describe(
      "The fields that hold a secret: `token`, `url` or `proxy`. The URL's query and the proxy's login are not shown",
    ),
  replaced: z
    .boolean()
    .describe('It is not used, because the config file or the environment has one of this name'),
});

function viewOf({ name, fields }: StoredProvider, replaced = false): z.output<typeof storedProvider> {
  const { settings, secrets } = splitSecrets(fields);
  return { name, ...settings, slots: fields.slots, secrets: Object.keys(secrets), replaced };
}

export const operations = [
  defineOperation({
    name: 'list-stored-providers',
    description: 'The providers that admins have added, with their settings and without their keys',
    route: { method: 'GET', path: '/v1/stored-providers' },
    right: 'administer',
    input: z.object({}),
    output: z.object({
      items: z.array(storedProvider),
      next: z.null(),
      types: z
        .array(
          z.object({
            name: z.enum(PROVIDER_TYPES),
            url: z.string().optional(),
            model: z.string().optional(),
          }),
        )
        .describe('The types of provider, with their default URL and model'),
    }),
    async handler(context) {
      const { readOnly, stored } = await loadKnownProviders(context);
      return {
        items: stored.map((provider) => viewOf(provider, readOnly.some(isNamed(provider.name)))),
        next: null,
        types: PROVIDER_TYPES.map((name) => ({ name, url: PRESETS[name].url, model: PRESETS[name].model })),
      };
    },
  }),
  defineOperation({
    name: 'create-provider',
    description: 'Add a model provider. Every process uses it at once. The first one gets the default slot',
    route: { method: 'POST', path: '/v1/providers', status: 201 },
    right: 'administer',
    input: z.strictObject({ name: newName, ...providerFields.shape }),
    output: storedProvider,
    handler: async (context, { name, ...fields }) => viewOf(await createProvider(context, name, fields)),
  }),
  defineOperation({
    name: 'update-provider',
    description:
      'Change a stored provider. A null removes a field. Give the token again when you change the URL or the proxy, or turn off `verifySsl`',
    route: { method: 'PATCH', path: '/v1/providers/:name' },
    right: 'administer',
    input: z.strictObject({ name: z.string(), ...providerFields.shape }),
    output: storedProvider,
    handler: async (context, { name, ...changes }) => viewOf(await updateProvider(context, name, changes)),
  }),
  defineOperation({
    name: 'delete-provider',
    description: 'Delete a stored provider. The default provider then serves its slots',
    route: { method: 'DELETE', path: '/v1/providers/:name' },
    right: 'administer',
    input: z.object({ name: z.string() }),
    output: z.void(),
    handler: (context, { name }) => deleteProvider(context, name),
  }),
];
