import type { Vault } from '../access/vault';
import type { Platform } from '../common/platforms';
import type { Devices } from '../devices';
import type { Models } from '../llm/types';
import type { Bus } from '../store/bus';
import type { Db } from '../store/db';
import type { Leases } from '../store/leases';
import type { Registry } from './registry';

/** What a process opens once and hands to every operation. */
export interface Services {
  db: Db;
  bus: Bus;
  leases: Leases;
  vault: Vault;
  models: Models;
  devices: Devices;
  registry: Registry;
  /** The config's PromptInjectionGuard. */
  guardsAgainstInjection: boolean;
  /** Replaces secrets with placeholders. Text from outside passes it before it is stored or shown. */
  redact(text: string, platform?: Platform): Promise<string>;
}
