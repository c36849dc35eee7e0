import { ApiClient, promptUser } from '../../../../cli/client';
import { logInToServer, serverUrlOf } from '../../../../cli/client/connection';
import { forgetToken, savedToken, saveToken } from '../../../../cli/client/saved-sessions';
import { ApiError } from '../../../../client';

export interface LoginOptions {
  server?: string;
  port?: number;
  user?: string;
  password?: string;
  saveSession: boolean;
}

export interface ChatLogin {
  client: ApiClient;
  userName: string;
  /** Ends a session that nobody else holds. */
  close(): Promise<void>;
}

/** One product's variables or the other's, so that a password for one is never sent to the other's server. */
function environment(): Partial<Record<'server' | 'user' | 'password' | 'token', string>> {
  const { env } = process;
  const ours = {
    server: env.NOCTURNE_URL,
    user: env.NOCTURNE_USER,
    password: env.NOCTURNE_PASSWORD,
    token: env.NOCTURNE_TOKEN?.trim(),
  };
  if (Object.values(ours).some(Boolean)) return ours;
  return { server: env.NETXMS_SERVER, user: env.NETXMS_USER, password: env.NETXMS_PASSWORD };
}

export function chosenServer(options: LoginOptions): string {
  const given = options.server || environment().server;
  const server = serverUrlOf({ server: given });
  if (!options.port || /:\d+(\/|$)/.test(given ?? '')) return server;
  if (options.port > 65_535) throw new Error('--port: expected a number up to 65535');
  const url = new URL(server);
  url.port = String(options.port);
  return serverUrlOf({ server: url.href });
}

export async function openLogin(options: LoginOptions): Promise<ChatLogin> {
  const server = chosenServer(options);
  const env = environment();
  if (env.token && !options.user) return useToken(server, env.token);

  const user = options.user || env.user;
  const saved = options.saveSession ? await useSavedSession(server) : undefined;
  if (saved && (!user || user.toLowerCase() === saved.userName.toLowerCase())) return saved;

  const password = options.password || env.password;
  // Standard input holds the message, which must not be sent as a password.
  if (!process.stdin.isTTY && !(user && password))
    throw new Error(`Not logged in to ${server}. Run "nocturne login", or set NOCTURNE_TOKEN.`);
  const { token, userName } = await logInToServer(
    server,
    user || (await promptUser('User name')),
    password || (await promptUser('Password', { hidden: true })),
  );
  const client = new ApiClient(server, token);
  if (options.saveSession) saveToken(server, token);
  async function close(): Promise<void> {
    if (!options.saveSession) await client.call('logout');
  }
  return { client, userName, close };
}

async function useToken(server: string, token: string): Promise<ChatLogin> {
  const client = new ApiClient(server, token);
  const { userName } = await client.call('get-status');
  return { client, userName, close: async () => {} };
}

async function useSavedSession(server: string): Promise<ChatLogin | undefined> {
  const token = savedToken(server);
  try {
    return token ? await useToken(server, token) : undefined;
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 401)) throw error;
    forgetToken(server);
    return undefined;
  }
}
