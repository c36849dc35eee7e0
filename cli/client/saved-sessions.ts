import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';

export function configFolder(): string {
  return join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'nocturne');
}

/** One file a server, so that a token is only ever sent to the server that issued it. */
function fileFor(server: string): string {
  return join(configFolder(), 'sessions', encodeURIComponent(server));
}

export function savedToken(server: string): string | undefined {
  const file = fileFor(server);
  return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
}

export function saveToken(server: string, token: string): void {
  const file = fileFor(server);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  // The mode applies only to a new file.
  forgetToken(server);
  writeFileSync(file, token, { mode: 0o600 });
}

export function forgetToken(server: string): void {
  rmSync(fileFor(server), { force: true });
}
