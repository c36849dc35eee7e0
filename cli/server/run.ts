import { type Config, loadConfig } from '../../engine/providers/config';
import { HOW_TO_STORE_A_PROVIDER } from '../../engine/providers/models';
import { type NocturneProcess, startNocturne } from '../../workers/start';
import type { ServerOptions } from './options';

/** Runs the roles in the foreground until Ctrl-C or SIGTERM. */
export async function runRoles(
  options: ServerOptions,
  roles: { api: boolean; worker: boolean },
): Promise<void> {
  const interrupted = untilInterrupted();
  const config = await loadConfig(options.config || undefined, process.env);
  describeProviders(config);

  const onFirstStart = (password: string): void =>
    console.log(`First start. Log in as admin with this password, which is not shown again: ${password}`);
  const nocturne = await startNocturne({
    config,
    env: process.env,
    dataDir: options.data,
    api: roles.api ? { host: options.host, port: options.port, onFirstStart } : undefined,
    worker: roles.worker,
    monitor: options.metricsPort ? { host: options.host, port: options.metricsPort } : undefined,
  });
  console.log(nocturne.url ? `Nocturne is ready at ${nocturne.url}` : 'The worker is ready');
  await keepProcessAlive(nocturne, interrupted);
}

export function describeProviders({ providers, source, warnings }: Config): void {
  for (const warning of warnings) console.error(`Warning: ${warning}`);
  if (providers.length === 0)
    console.log(`No model provider comes from a file or the environment. ${HOW_TO_STORE_A_PROVIDER}.`);
  for (const { name, type, model, proxy } of providers) {
    const route = proxy ? `, through the proxy ${proxy.host}` : '';
    console.log(`Provider ${name} (${type}, ${model}) from ${source}${route}`);
  }
}

/** npm and the terminal both pass Ctrl-C on, so a repeat must not cut the orderly stop short. */
export function untilInterrupted(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}

export async function keepProcessAlive(nocturne: NocturneProcess, until: Promise<unknown>): Promise<void> {
  try {
    await Promise.race([until, nocturne.failure]);
  } finally {
    await nocturne.stop();
  }
}
