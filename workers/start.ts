import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Express } from 'express';
import { keyForDatabase } from '../core/access/master-key';
import { messageOf, Refusal } from '../core/common/errors';
import { logger, setDebugTags } from '../core/common/log';
import { routeUpgrades } from '../core/http/upgrades';
import { isWorkerPresent } from '../core/store/presence';
import { requireSpace } from '../core/store/space';
import type { Config } from '../engine/providers/config';
import { isFull, spaceIn, watchDisk } from './disk';
import { findServers } from './servers';
import type { OpenServices } from './services';

const log = logger('nocturne');

interface Address {
  host: string;
  port: number;
}

export interface ProcessOptions {
  config: Config;
  env: NodeJS.ProcessEnv;
  /** Lets it run Postgres and Temporal itself, where `env` names none, and keep its key. */
  dataDir?: string;
  api?: Address & { onFirstStart(generatedPassword: string): void };
  worker: boolean;
  /** Where a worker with no API serves its metrics. */
  monitor?: Address;
}

export interface NocturneProcess {
  services: OpenServices;
  url?: string;
  /** Rejects if the worker dies by itself, or the database is restored. */
  failure: Promise<void>;
  stop(): Promise<void>;
}

/** Starts the roles that are asked for, and stops them in the opposite order. */
export async function startNocturne({
  config,
  env,
  dataDir,
  api,
  worker,
  monitor,
}: ProcessOptions): Promise<NocturneProcess> {
  setDebugTags(config.debugTags);
  const stops: (() => Promise<void>)[] = [];
  const stop = async (): Promise<void> => {
    for (let next = stops.pop(); next; next = stops.pop()) {
      await next().catch((error: unknown) => log.warn({ reason: messageOf(error) }, 'did not stop cleanly'));
    }
  };

  try {
    const servers = await findServers({ env, dataDir, needsTemporal: worker });
    stops.push(servers.stop);

    const { openServices } = await import('./services.js');
    const services = await openServices(
      servers.databaseUrl,
      await keyForDatabase(servers.databaseUrl, env, dataDir),
      config,
      env.NOCTURNE_SKILLS || undefined,
    );
    stops.push(services.close);

    let failure: Promise<void> = services.outlived;
    if (servers.temporal) {
      const { startWorker } = await import('./worker.js');
      const running = await startWorker(services, servers.temporal);
      stops.push(running.stop);
      failure = Promise.race([failure, running.finished]);
    }
    const { db } = services;
    const { serverFolder } = servers;
    if (serverFolder) stops.push(watchDisk(db, serverFolder));
    const isReady = async (): Promise<boolean> => {
      await requireSpace(db);
      if (serverFolder && isFull(await spaceIn(serverFolder))) return false;
      return isWorkerPresent(db);
    };
    const serve = async (app: Express, address: Address): Promise<string> => {
      const server = app.listen(address.port, address.host);
      routeUpgrades(server);
      stops.push(async () => server.close().closeAllConnections());
      return listening(server, address);
    };
    if (!api) {
      if (monitor) await serve((await import('../api/server.js')).createMonitor(isReady), monitor);
      return { services, failure, stop };
    }

    const [{ ensureAdmin }, { createApi }, { FEATURES }] = await Promise.all([
      import('../core/access/users.js'),
      import('../api/server.js'),
      import('../features/index.js'),
    ]);
    const generated = await ensureAdmin(services.db, env.NOCTURNE_ADMIN_PASSWORD || undefined);
    if (generated) api.onFirstStart(generated);
    const url = await serve(createApi({ services, isReady, temporalUiUrl: servers.temporalUiUrl }), api);
    for (const { startWithApi } of FEATURES) if (startWithApi) stops.push(await startWithApi(services));
    return { services, url, failure, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function listening(server: Server, { host, port }: Address): Promise<string> {
  await once(server, 'listening').catch((error: unknown) => {
    throw new Refusal(
      'conflict',
      `Cannot listen on ${host}:${port} (${messageOf(error)}). Choose another with --port.`,
    );
  });
  return `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}
