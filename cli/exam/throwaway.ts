import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { ApiClient } from '../client';
import { logInToServer } from '../client/connection';

/** These would lead to the user's own installation. */
const NOT_PASSED_ON = /^(NOCTURNE_(?!LOG_LEVEL)|TEMPORAL_|DATABASE_URL$)/;

/**
 * The data is in memory that only these processes see. The shell is the first process of their namespace, so they
 * all end when its input does, even if the exam was killed.
 */
const SERVE = `mount -t tmpfs none /dev/shm && { { "$@" </dev/null; echo 'Nocturne has ended.'; } 2>&1 & read -r _; }`;
const NAMESPACES = ['--mount', '--ipc', '--pid', '--fork', '--kill-child', '--mount-proc'];

export interface Throwaway {
  client: ApiClient;
  stop(): Promise<void>;
}

/** A Nocturne with servers and data of its own. `env` and `config` name its model providers. */
export async function startThrowaway(env: NodeJS.ProcessEnv, config?: string): Promise<Throwaway> {
  const password = randomBytes(18).toString('hex');
  const serve = [join(__dirname, '../main.js'), 'serve', '--data', '/dev/shm/nocturne', '--port', '0'];
  const child = spawn('unshare', [...NAMESPACES, 'sh', '-c', SERVE, 'sh', process.execPath, ...serve], {
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !NOT_PASSED_ON.test(name))),
      NOCTURNE_CONFIG: config,
      NOCTURNE_ADMIN_PASSWORD: password,
    },
    stdio: ['pipe', 'pipe', 'inherit'],
    detached: true,
  });
  const exited = once(child, 'exit');
  const stop = async (): Promise<void> => {
    child.stdin.destroy();
    await exited;
  };

  try {
    const url = await new Promise<string>((resolve, reject) => {
      let output = '';
      const fail = (): void => reject(new Error(`Nocturne did not start:\n${output}`));
      exited.then(fail, reject);
      child.stdout.on('data', (chunk) => {
        if (env.NOCTURNE_LOG_LEVEL) process.stderr.write(chunk);
        output = (output + chunk).slice(-4000);
        const [, address] = /is ready at (\S+)\n/.exec(output) ?? [];
        if (address) resolve(address);
        if (output.includes('Nocturne has ended.')) fail();
      });
    });
    return { client: new ApiClient(url, (await logInToServer(url, 'admin', password)).token), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
