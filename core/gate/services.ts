import type { LiveRedactor } from '../access/redaction';
import type { Vault } from '../access/vault';
import type { Devices } from '../devices';
import type { Models } from '../llm/types';
import type { Bus } from '../store/bus';
import type { Db } from '../store/db';
import type { Leases } from '../store/leases';
import type { Registry } from './registry';

/** What a process opens once and hands to every operation. */
export interface Services extends LiveRedactor {
  db: Db;
  bus: Bus;
  leases: Leases;
  vault: Vault;
  models: Models;
  devices: Devices;
  registry: Registry;
  /** The config's PromptInjectionGuard. */
  guardsAgainstInjection: boolean;
}
