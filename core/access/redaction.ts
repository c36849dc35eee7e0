import { z } from 'zod';
import type { Platform } from '../platforms';
import { type Concealed, createRedactor, type RedactionStream, redactionPattern } from '../redact';
import type { Bus } from '../store/bus';
import type { Db } from '../store/db';
import { defineSetting, readSetting } from '../store/settings';
import { CREDENTIALS_TOPIC } from './credentials';
import { presentAndRetiredSecrets } from './retired-secrets';
import type { Vault } from './vault';

const ownPatterns = defineSetting({
  name: 'Redaction.Patterns',
  description: 'Regular expressions for secrets of your own, redacted along with the built-in kinds',
  schema: z.array(redactionPattern).max(100),
  default: [],
});

export interface LiveRedactor {
  /** Replaces secrets with placeholders. Text from outside passes it before it is stored or shown. */
  redact(text: string, platform?: Platform): Promise<string>;
  /** Also gives what each placeholder stands for, which must never be stored or shown. */
  conceal(text: string, platform?: Platform): Promise<Concealed>;
  /** For text that arrives in parts. The stream keeps the credentials and patterns that it started with. */
  redactionStream(platform?: Platform): Promise<RedactionStream>;
}

/** Redacts with the stored credentials and admins' patterns as they are now. `alsoSecret` comes from the config. */
export function liveRedactor(db: Db, bus: Bus, vault: Vault, alsoSecret: string[]): LiveRedactor {
  const current = bus.cached([CREDENTIALS_TOPIC, 'settings'], async () =>
    createRedactor({
      key: vault.derive('placeholders'),
      secrets: [...alsoSecret, ...(await presentAndRetiredSecrets(db, vault))],
      patterns: await readSetting(db, ownPatterns),
    }),
  );
  return {
    redact: async (text, platform) => (await current()).redact(text, platform),
    conceal: async (text, platform) => (await current()).conceal(text, platform),
    redactionStream: async (platform) => (await current()).stream(platform),
  };
}
