import { randomBytes } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Refusal } from '../../core/common/errors';
import { type Config, HOW_TO_ADD_A_PROVIDER, loadConfig, parseConfig } from '../../engine/providers/config';
import { startLabEstate } from '../../lab/demo/estate';
import { playbook } from '../../lab/demo/playbook';
import { startLabModel } from '../../lab/model';
import { findServers } from '../../workers/servers';
import { startNocturne } from '../../workers/start';
import { ApiClient } from '../client';
import { logInToServer } from '../client/connection';
import { describeProviders, keepProcessAlive, untilInterrupted } from '../server/run';
import { monitorWebServers } from './monitor';
import { runDemoScenario } from './scenario';

export interface DemoOptions {
  live?: boolean;
  yes?: boolean;
  exit?: boolean;
  config?: string;
  port: number;
}

/** The demo never touches a real installation: it has its own servers, in a folder that it removes again. */
export async function runDemo(options: DemoOptions): Promise<void> {
  const interrupted = untilInterrupted();
  const model = await startLabModel(playbook);
  const config = options.live
    ? await ownProvider(options)
    : parseConfig(model.configFor('chat', {}, 'scripted'), {});
  if (options.live) describeProviders(config);
  else console.log('The model here is a script, not an AI. Add --live to use your own provider.');

  const dataDir = await emptyFolder(options.port);
  const lab = await startLabEstate();
  const password = process.env.NOCTURNE_ADMIN_PASSWORD || randomBytes(9).toString('base64url');
  const api = { host: '127.0.0.1', port: options.port, onFirstStart: () => {} };
  const nocturne = await startNocturne({
    config,
    env: { NOCTURNE_ADMIN_PASSWORD: password },
    dataDir,
    api,
    worker: true,
  });
  const url = nocturne.url ?? '';

  const ending = new AbortController();
  const play = async (): Promise<void> => {
    const token = await logIn(url, password);
    const client = new ApiClient(url, token);
    for (const { record } of lab.nodes) await client.call('create-object', record);
    console.log(`The demo is ready at ${url} (user admin, password ${password}).`);
    // A session of its own, so that logging out of the console does not end the scenario's session.
    console.log(`Watch it in the console: ${url}/#token=${await logIn(url, password)}\n`);

    const monitoring = monitorWebServers(client, lab.webServers, ending.signal);
    await Promise.race([
      monitoring,
      runDemoScenario(client, lab, { ask: process.stdin.isTTY && !options.yes, signal: ending.signal }),
    ]);
    if (options.exit) return;
    lab.webServers[1].breakNginx();
    console.log(invitation(url, token));
    await monitoring;
  };

  try {
    await keepProcessAlive(
      nocturne,
      Promise.race([interrupted, play()]).finally(() => ending.abort()),
    );
  } finally {
    await Promise.all([lab.close(), model.close()]);
    rmSync(dataDir, { recursive: true, force: true });
  }
}

async function logIn(url: string, password: string): Promise<string> {
  return (await logInToServer(url, 'admin', password)).token;
}

async function ownProvider({ config: file }: DemoOptions): Promise<Config> {
  const config = await loadConfig(file || undefined, process.env);
  if (config.providers.length === 0)
    throw new Refusal('invalid', `--live needs a provider. ${HOW_TO_ADD_A_PROVIDER}.`);
  return config;
}

/** A demo that was killed leaves its servers running. Starting them again is what finds and ends those. */
async function emptyFolder(port: number): Promise<string> {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const dataDir = join(cache, 'nocturne', `demo-${port || process.pid}`);
  if (existsSync(dataDir)) await (await findServers({ env: {}, dataDir, needsTemporal: true })).stop();
  rmSync(dataDir, { recursive: true, force: true });
  return dataDir;
}

function invitation(url: string, token: string): string {
  return `
Your turn: nginx on web-2 has just died too. In another terminal:

  export NOCTURNE_URL=${url} NOCTURNE_TOKEN=${token}
  alias nocturne='${process.argv[1]}'
  nocturne task create --follow 'the web service is down: find out why and fix it'
  nocturne approval list

Every step is in the Temporal UI, at ${url}/temporal. Ctrl-C ends the demo.`;
}
