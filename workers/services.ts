import { requireSameKey } from '../core/access/master-key';
import { liveRedactor } from '../core/access/redaction';
import { Vault } from '../core/access/vault';
import { withResolvers } from '../core/common/waiting';
import { Devices } from '../core/devices';
import { Bus } from '../core/store/bus';
import { Database } from '../core/store/db';
import { currentEpoch, epochFence } from '../core/store/epoch';
import { Leases } from '../core/store/leases';
import { migrate } from '../core/store/migrate';
import { FROZEN_AFTER_MS } from '../core/store/session';
import type { Services } from '../engine/gate/operation';
import { followStoredSkills } from '../engine/gate/stored-skills';
import { withMasking } from '../engine/loop/masking';
import { redactStoredPrompts } from '../engine/loop/redact-prompts';
import type { Config } from '../engine/providers/config';
import { followProviders } from '../engine/providers/stored/follow';
import { createRegistry, FEATURES } from '../features';
import { quarantineRestored } from '../features/backup';

export interface OpenServices extends Services {
  /** Rejects when the database has been restored under this process, which can then do nothing more. */
  outlived: Promise<never>;
  close(): Promise<void>;
}

/** Brings the database up to date and opens what the API and the worker share. */
export async function openServices(
  databaseUrl: string,
  masterKey: Buffer,
  config: Config,
  skillsFolder?: string,
): Promise<OpenServices> {
  const registry = createRegistry(skillsFolder);
  const { promise: outlived, reject } = withResolvers<never>();
  outlived.catch(() => {});
  const db = Database.open(databaseUrl, FROZEN_AFTER_MS, epochFence(reject));
  const vault = new Vault(masterKey);
  try {
    await migrate(db);
    await requireSameKey(db, vault);
    await quarantineRestored(db);
  } catch (error) {
    await db.close();
    throw error;
  }

  const bus = await Bus.open(databaseUrl);
  // Every topic is heard after a reconnect, so a process with nothing to do also meets the fence at once.
  bus.subscribe('reconnected', () => void currentEpoch(db).catch(() => {}));
  const leases = new Leases(databaseUrl);
  const devices = new Devices({ db, vault, leases, bus });
  // Transactions wait for the redactor, so it must never wait for a connection that they hold.
  const redactorDb = Database.open(databaseUrl);
  const providerKeys = config.providers.flatMap(({ token }) => token || []);
  const redactor = liveRedactor(redactorDb, bus, vault, providerKeys);
  await redactStoredPrompts(db, redactor);
  const providers = await followProviders({ db, vault, bus, leases }, config.providers);
  const stopFollowing = await followStoredSkills(
    { db, bus, registry },
    FEATURES.flatMap(({ storedSkills }) => storedSkills ?? []),
  );

  return {
    db,
    bus,
    leases,
    vault,
    devices,
    models: withMasking(providers.models, db, bus, vault.derive('aliases')),
    registry,
    features: FEATURES,
    guardsAgainstInjection: config.promptInjectionGuard,
    ...redactor,
    outlived,
    async close() {
      await Promise.all([stopFollowing(), providers.stop()]);
      await devices.close();
      await Promise.all([bus.close(), leases.close(), redactorDb.close(), db.close()]);
    },
  };
}
