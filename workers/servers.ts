import { Refusal } from '../core/common/errors';
import { claimDataFolder, startPostgres, startTemporal } from '../embedded';
import { type TemporalOptions, temporalOptionsFrom } from '../temporal/connection';

export interface Servers {
  databaseUrl: string;
  temporal?: TemporalOptions;
  temporalUiUrl?: string;
  /** The data folder, if this process runs a server in it. */
  serverFolder?: string;
  stop(): Promise<void>;
}

interface Wanted {
  env: NodeJS.ProcessEnv;
  dataDir?: string;
  needsTemporal: boolean;
  /** The lowest major version for a data folder that has no database yet. */
  oldestPostgres?: number;
}

/** The Postgres and Temporal that the environment names. Given a data folder, those that it does not name are started. */
export async function findServers({ env, dataDir, needsTemporal, oldestPostgres }: Wanted): Promise<Servers> {
  const claim = dataDir === undefined ? undefined : await claimDataFolder(dataDir);
  const starting = [
    dataDir === undefined || env.DATABASE_URL ? undefined : startPostgres(dataDir, oldestPostgres),
    dataDir === undefined || env.TEMPORAL_ADDRESS || !needsTemporal ? undefined : startTemporal(dataDir),
  ] as const;
  const stop = async (): Promise<void> => {
    await Promise.allSettled(starting.map(async (server) => (await server)?.stop()));
    claim?.release();
  };

  try {
    const [postgres, temporal] = await Promise.all(starting);
    const databaseUrl = postgres?.url ?? env.DATABASE_URL;
    if (!databaseUrl)
      throw new Refusal('invalid', 'Set DATABASE_URL, or use `nocturne serve`, which runs its own Postgres.');
    const temporalEnv = temporal
      ? { TEMPORAL_ADDRESS: temporal.address, TEMPORAL_NAMESPACE: temporal.namespace }
      : env;
    return {
      databaseUrl,
      temporal: needsTemporal ? temporalOptionsFrom(temporalEnv) : undefined,
      temporalUiUrl: temporal?.uiUrl ?? (env.TEMPORAL_UI_URL || undefined),
      serverFolder: postgres || temporal ? dataDir : undefined,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}
