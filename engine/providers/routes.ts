import { z } from 'zod';
import { requireFound } from '../../core/common/errors';
import { withDeadline } from '../../core/common/waiting';
import { defineOperation } from '../gate/operation';
import { toolOf } from '../loop/tools';
import { CHECK_TIMEOUT_MS, checkProvider } from './check';
import { SLOTS } from './types';

const slot = z.enum(SLOTS);

export const providerList = z.object({
  items: z.array(
    z.object({
      name: z.string(),
      type: z.string(),
      model: z.string(),
      slots: z.array(slot),
      fallback: z.string().nullable(),
    }),
  ),
  next: z.null(),
  slots: z.array(
    z.object({
      name: slot,
      served: z.boolean().describe('Whether a provider serves the slot, directly or as the default'),
    }),
  ),
});

export const providerCheck = z.object({ ok: z.boolean(), detail: z.string(), fix: z.string().optional() });

export const operations = [
  defineOperation({
    name: 'list-providers',
    description: 'The model providers and the slots that they serve, without addresses or keys',
    route: { method: 'GET', path: '/v1/providers' },
    right: 'signed-in',
    input: z.object({}),
    output: providerList,
    handler: async ({ models }) => ({
      items: models.providers(),
      next: null,
      slots: SLOTS.map((name) => ({ name, served: models.serves(name) })),
    }),
  }),
  defineOperation({
    name: 'check-provider',
    description:
      'Have a provider call a tool, read its result and accept every tool. It costs about 30,000 input tokens',
    route: { method: 'POST', path: '/v1/providers/:name/check' },
    right: 'administer',
    remote: true,
    input: z.object({ name: z.string() }),
    output: providerCheck,
    async handler({ models, registry, signal, redact }, { name }) {
      const provider = models.providers().find((other) => other.name.toLowerCase() === name.toLowerCase());
      const deadline = withDeadline(signal, CHECK_TIMEOUT_MS);
      const check = await checkProvider(
        models,
        requireFound(provider, `Provider ${name}`).name,
        registry.functions.map(toolOf),
        deadline,
      );
      return { ...check, detail: await redact(check.detail) };
    },
  }),
];
