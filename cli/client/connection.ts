import { type Command, Option } from 'commander';
import { ApiClient } from './http';
import type { OutputOptions } from './output';
import { savedToken } from './saved-sessions';

const DEFAULT_SERVER = 'http://127.0.0.1:8787';
const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])([:/]|$)/;

export interface ConnectionOptions extends OutputOptions {
  server?: string;
}

export interface CliSession {
  token: string;
  userName: string;
}

/** Adds --server and --json. */
export function addConnectionOptions(command: Command): Command {
  return command
    .addOption(
      new Option('--server <url>', 'the Nocturne server').env('NOCTURNE_URL').default(DEFAULT_SERVER),
    )
    .option('--json', 'print JSON');
}

export function serverUrlOf(options: ConnectionOptions): string {
  const given = options.server || process.env.NOCTURNE_URL || DEFAULT_SERVER;
  const assumedScheme = LOOPBACK.test(given) ? 'http' : 'https';
  const url = URL.parse(given.includes('://') ? given : `${assumedScheme}://${given}`);
  if (!url || !['http:', 'https:'].includes(url.protocol) || url.username) {
    throw new Error(`--server: expected an address such as ${DEFAULT_SERVER}`);
  }
  return (url.origin + url.pathname).replace(/\/$/, '');
}

export async function logInToServer(server: string, username: string, password: string): Promise<CliSession> {
  // The reply lacks a token only when a cookie is asked for.
  const { token = '', userName } = await new ApiClient(server).call('login', { username, password });
  return { token, userName };
}

/** Uses NOCTURNE_TOKEN, else NOCTURNE_USER with NOCTURNE_PASSWORD, else the session that `login` saved. */
export async function connect(options: ConnectionOptions): Promise<ApiClient> {
  const server = serverUrlOf(options);
  const { NOCTURNE_TOKEN, NOCTURNE_USER, NOCTURNE_PASSWORD } = process.env;
  if (NOCTURNE_TOKEN) return new ApiClient(server, NOCTURNE_TOKEN.trim());

  if (NOCTURNE_USER && NOCTURNE_PASSWORD) {
    const client = new ApiClient(
      server,
      (await logInToServer(server, NOCTURNE_USER, NOCTURNE_PASSWORD)).token,
    );
    // Nobody else holds this session's token, so no harm is done if it cannot be ended.
    process.once('beforeExit', () => client.call('logout').catch(() => {}));
    return client;
  }

  const token = savedToken(server);
  if (!token) throw new Error(`Not logged in to ${server}. Run "nocturne login", or set NOCTURNE_TOKEN.`);
  return new ApiClient(server, token);
}
