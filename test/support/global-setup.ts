import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { administer, createTemplate } from './database';

/** What would point the code under test at a real provider, server or installation. */
const OUTSIDE_SETTING =
  /^(ANTHROPIC_|OPENAI_|AZURE_OPENAI_|OPENROUTER_|MISTRAL_|OLLAMA_|TEMPORAL_|DATABASE_URL$|NOCTURNE_(CONFIG|DATA|HOST|PORT|URL|TOKEN|SECRET_KEY|ADMIN_PASSWORD)$)/;

/** Each test file makes a namespace, and must not wait for the server's caches or rate limits. */
const QUICK_NAMESPACES = {
  'system.namespaceCacheRefreshInterval': '100ms',
  'frontend.namespaceRPS.visibility': 1000,
  'frontend.rps.namespaceReplicationInducingAPIs': 1000,
  'frontend.namespaceRPS.namespaceReplicationInducingAPIs': 1000,
};

export default async function setUp() {
  const { env } = process;
  for (const name of Object.keys(env).filter((name) => OUTSIDE_SETTING.test(name))) delete env[name];
  env.NOCTURNE_TEST_CHECK_REPLIES = '1';

  const { startPostgres, startTemporal } = require('../../embedded');
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-test-'));
  const servers = [];
  async function stopServers() {
    await Promise.all(servers.map((server) => server.stop()));
    rmSync(folder, { recursive: true, force: true });
  }
  async function started(starting) {
    const server = await starting;
    servers.push(server);
    return server;
  }
  async function providePostgres() {
    if (env.NOCTURNE_TEST_DATABASE_URL) {
      servers.push({ stop: (await createTemplate()).drop });
      return;
    }
    env.NOCTURNE_TEST_DATABASE_URL = (await started(startPostgres(folder))).url;
    // Tests kill Nocturne, never the machine, so this cluster need not wait for the disk.
    await administer('alter system set fsync = off');
    await administer('select pg_reload_conf()');
    await createTemplate();
  }
  async function provideTemporal() {
    env.NOCTURNE_TEST_TEMPORAL_ADDRESS ||= (await started(startTemporal(folder, QUICK_NAMESPACES))).address;
  }

  const starting = Promise.allSettled([providePostgres(), provideTemporal()]);
  globalThis.stopTestServers = stopServers;
  // Jest skips its teardown when it is interrupted, and the servers do not hear the terminal.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => starting.then(stopServers).finally(() => process.exit(1)));
  }
  const failure = (await starting).find((result) => result.status === 'rejected');
  if (failure) {
    await stopServers();
    throw failure.reason;
  }
}
