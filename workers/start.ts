import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { masterKey } from '../core/access/master-key';
import { messageOf, Refusal } from '../core/common/errors';
import { logger, setDebugTags } from '../core/common/log';
import type { Config } from '../core/llm/config';
import { isWorkerPresent } from '../core/store/presence';
import { findServers } from './servers';
import type { OpenServices } from './services';

const log = logger('nocturne');

export interface ProcessOptions {
  config: Config;
  env: NodeJS.ProcessEnv;
  /** Lets it run Postgres and Temporal itself, where `env` names none, and keep its key. */
  dataDir?: string;
  api?: { host: string; port: number; onFirstStart(generatedPassword: string): void };
  worker: boolean;
}

export interface NocturneProcess {
  services: OpenServices;
  url?: string;
  /** Rejects if the worker dies by itself. */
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
      masterKey(env, dataDir),
      config,
      env.NOCTURNE_SKILLS || undefined,
    );
    stops.push(services.close);

    let failure = new Promise<void>(() => {});
    if (servers.temporal) {
      const { startWorker } = await import('./worker.js');
      const running = await startWorker(services, servers.temporal);
      stops.push(running.stop);
      failure = running.finished;
    }
    if (!api) return { services, failure, stop };

    const [{ ensureAdmin }, { createApi }] = await Promise.all([
      import('../core/access/users.js'),
      import('../api/server.js'),
    ]);
    const generated = await ensureAdmin(services.db, env.NOCTURNE_ADMIN_PASSWORD || undefined);
    if (generated) api.onFirstStart(generated);
    const app = createApi({
      services,
      isReady: () => isWorkerPresent(services.db),
      temporalUiUrl: servers.temporalUiUrl,
    });
    const server = app.listen(api.port, api.host);
    const url = await listening(server, api);
    stops.push(async () => {
      server.close().closeAllConnections();
    });
    const { Listeners } = await import('./listeners.js');
    const listeners = new Listeners(services);
    stops.push(() => listeners.stop());
    return { services, url, failure, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function listening(server: Server, { host, port }: { host: string; port: number }): Promise<string> {
  await once(server, 'listening').catch((error: unknown) => {
    throw new Refusal(
      'conflict',
      `Cannot listen on ${host}:${port} (${messageOf(error)}). Choose another with --port.`,
    );
  });
  return `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}
