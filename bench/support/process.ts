import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { ApiClient } from '../../cli/client';
import { logInToServer } from '../../cli/client/connection';
import { atEnd, scratchFolder } from './clean-up';

export const CLI = join(__dirname, '../../cli/main.js');
export const PASSWORD = 'for this benchmark only';

export interface RunningProcess {
  pid: number;
  kill(signal: NodeJS.Signals): Promise<void>;
}

export function configFile(text: string): string {
  const file = join(scratchFolder(), 'nocturne.conf');
  writeFileSync(file, text);
  return file;
}

/** Runs `nocturne serve`, `api` or `worker` with none of this process's settings, and waits until it is ready. */
export async function startProcess(
  args: string[],
  env: NodeJS.ProcessEnv,
  cli = CLI,
): Promise<RunningProcess> {
  const { PATH, HOME } = process.env;
  const child = spawn(process.execPath, [cli, ...args], {
    env: { PATH, HOME, NOCTURNE_ADMIN_PASSWORD: PASSWORD, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const kill = async (signal: NodeJS.Signals): Promise<void> => {
    child.kill(signal);
    await exited;
  };
  atEnd(() => kill('SIGINT'));
  for await (const line of createInterface(child.stdout)) {
    if (child.pid && line.includes('is ready')) return { pid: child.pid, kill };
  }
  throw new Error('Nocturne did not start');
}

export async function logIn(port: number): Promise<ApiClient> {
  const url = `http://127.0.0.1:${port}`;
  const { token } = await logInToServer(url, 'admin', PASSWORD);
  return new ApiClient(url, token);
}
