import type { LiveRedactor } from '../../core/access/redaction';
import type { Vault } from '../../core/access/vault';
import type { Devices } from '../../core/devices';
import type { Bus } from '../../core/store/bus';
import type { Db } from '../../core/store/db';
import type { Leases } from '../../core/store/leases';
import type { EngineHooks } from '../hooks';
import type { Models } from '../providers/types';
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
  features: readonly EngineHooks[];
  /** The PromptInjectionGuard option of the config file. */
  guardsAgainstInjection: boolean;
}
