import { z } from 'zod';
import { Refusal } from '../../../core/common/errors';
import { PROVIDER_TYPES } from '../presets';
import { type ProviderConfig, readProvider } from '../provider-config';
import { PROVIDER_KEYS, type ProviderKey } from '../provider-keys';
import { ConfigValues } from '../section';
import { SLOTS } from '../types';

const text = z.string().trim().min(1).max(4096);

/** This checks only the types. `readProvider` checks the values, as it does for a config file. */
export const providerSettings = z.object({
  type: z
    .enum(PROVIDER_TYPES)
    .nullish()
    .describe('The default is openai, which also fits compatible servers'),
  url: text.nullish().describe("The server's address. The default is the type's own service"),
  model: text.nullish(),
  temperature: z.number().nullish(),
  topP: z.number().nullish(),
  verifySsl: z.boolean().nullish(),
  proxy: text.nullish().describe('The address of a proxy, or `none`. The default comes from HTTPS_PROXY'),
  contextSize: z.number().nullish().describe("The reply's limit for Anthropic, and otherwise the window"),
  contextWindow: z.number().nullish().describe('In tokens. It is used when the server reports none'),
  timeout: z.number().nullish().describe('In seconds. The default is 180'),
  fallback: text.nullish().describe('The provider that answers when this one fails'),
  maxConcurrency: z.number().nullish().describe('The most requests at once, from all processes together'),
});
export type ProviderSettings = z.output<typeof providerSettings>;

export const providerFields = providerSettings.extend({
  token: text.nullish().describe('The API key. It is stored encrypted, and is never returned'),
  slots: z
    .array(z.enum(SLOTS))
    .optional()
    .describe('They are taken from the stored providers that have them'),
});
export type ProviderFields = z.output<typeof providerFields>;

function fieldOf(key: ProviderKey): string {
  return Object.keys(providerFields.shape).find((field) => field.toLowerCase() === key.toLowerCase()) ?? key;
}

/** A provider's fields, read as if they were a section of a config file. No `${VARIABLE}` is filled in. */
class FieldValues extends ConfigValues<ProviderKey> {
  constructor(
    fields: Record<string, unknown>,
    private readonly refusesWarnings: boolean,
  ) {
    super();
    for (const key of PROVIDER_KEYS) {
      const value = fields[fieldOf(key)];
      if (value !== undefined && value !== null) this.values.set(key, String(value));
    }
  }

  refuse(key: ProviderKey, reason: string): Refusal {
    return new Refusal('invalid', `${fieldOf(key)}: ${reason}`);
  }

  warn(key: ProviderKey, reason: string): void {
    if (this.refusesWarnings) throw this.refuse(key, reason);
  }
}

/** For fields that are stored. It accepts a missing token, which is what a reset of the secret key leaves. */
export function configOf(name: string, fields: ProviderFields): ProviderConfig {
  return readProvider(name, new FieldValues(fields, false), process.env);
}

/** For what a person has just entered. It also refuses what would only be a warning in a config file. */
export function validConfigOf(name: string, fields: ProviderFields): ProviderConfig {
  return readProvider(name, new FieldValues(fields, true), process.env);
}
