import { z } from 'zod';
import { requireFound } from '../../core/common/errors';
import { withDeadline } from '../../core/common/waiting';
import { type Context, defineOperation } from '../gate/operation';
import { toolOf } from '../loop/tools';
import { CHECK_TIMEOUT_MS, checkProvider } from './check';
import { createModels, summaryOf } from './models';
import { isNamed, servingProvider } from './routing';
import { loadKnownProviders, refuseReadOnly, withChanges } from './stored/edit';
import { type ProviderFields, providerFields, validConfigOf } from './stored/fields';
import { usableProviders } from './stored/rows';
import { type Models, SLOTS } from './types';

const slot = z.enum(SLOTS);

export const providerList = z.object({
  items: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      model: z.string(),
      slots: z.array(slot),
      fallback: z.string().nullable(),
      readOnly: z.boolean().describe('It comes from the config file or the environment'),
    }),
  ),
  next: z.null(),
  slots: z.array(
    z.object({
      name: slot,
      served: z.boolean().describe('Whether a provider serves the slot, directly or as the default'),
      provider: z.string().nullable().describe('The provider that serves it'),
    }),
  ),
});

export const providerCheck = z.object({ ok: z.boolean(), detail: z.string(), fix: z.string().optional() });

async function modelsToCheck(context: Context, name: string, changes: ProviderFields): Promise<Models> {
  const known = await loadKnownProviders(context);
  const stored = known.stored.find(isNamed(name));
  if (Object.keys(changes).length > 0) refuseReadOnly(known, name);
  else if (known.readOnly.some(isNamed(name))) return context.models;
  else requireFound(stored, `Provider ${name}`);

  const fields = stored ? withChanges(stored, changes).fields : changes;
  return createModels({ providers: [validConfigOf(stored?.name ?? name, fields)] }, context.leases);
}

export const operations = [
  defineOperation({
    name: 'list-providers',
    description: 'The model providers and the slots that they serve, without addresses or keys',
    route: { method: 'GET', path: '/v1/providers' },
    right: 'signed-in',
    input: z.object({}),
    output: providerList,
    async handler(context) {
      const { readOnly, stored } = await loadKnownProviders(context);
      const items = [...readOnly, ...usableProviders(stored, readOnly).map(summaryOf)];
      const slots = SLOTS.map((name) => {
        const provider = servingProvider(items, name)?.name ?? null;
        return { name, served: provider !== null, provider };
      });
      return { items, next: null, slots };
    },
  }),
  defineOperation({
    name: 'check-provider',
    description:
      'Have a provider call a tool, read its result and accept every tool. It costs about 30,000 input tokens. Give fields to test a new provider or a change, without saving it',
    route: { method: 'POST', path: '/v1/providers/:name/check' },
    right: 'administer',
    remote: true,
    input: providerFields.extend({ name: z.string() }),
    output: providerCheck,
    async handler(context, { name, ...changes }) {
      const { registry, signal, redact } = context;
      const models = await modelsToCheck(context, name, changes);
      const deadline = withDeadline(signal, CHECK_TIMEOUT_MS);
      const check = await checkProvider(models, name, registry.functions.map(toolOf), deadline);
      return { ...check, detail: await redact(check.detail) };
    },
  }),
];
