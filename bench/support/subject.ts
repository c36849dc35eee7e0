import type { ApiClient } from '../../cli/client';
import { freePort } from '../../embedded/ports';
import { type LabScript, startLabModel } from '../../lab/model';
import { atEnd, scratchFolder } from './clean-up';
import { CLI, configFile, logIn, startProcess } from './process';

export interface Subject {
  client: ApiClient;
  /** Ends it with `signal`, and returns the milliseconds that it then takes to be ready again. */
  restart(signal: NodeJS.Signals): Promise<number>;
  stop(): Promise<void>;
}

/**
 * A real `nocturne serve`, with every fsync on. It runs its own Postgres and Temporal unless `env` names them.
 * `model` is a script for the lab's model, or a server that is already running. `cli` can name another release.
 */
export async function startSubject(
  model: LabScript | { config: string },
  env: NodeJS.ProcessEnv = {},
  cli = CLI,
): Promise<Subject> {
  const config = configFile(typeof model === 'function' ? await labConfig(model) : model.config);
  const port = await freePort();
  const args = ['serve', '--data', scratchFolder(), '--config', config, '--port', String(port)];
  let running = await startProcess(args, env, cli);
  return {
    client: await logIn(port),
    stop: () => running.kill('SIGINT'),
    async restart(signal) {
      await running.kill(signal);
      const began = performance.now();
      running = await startProcess(args, env, cli);
      return performance.now() - began;
    },
  };
}

async function labConfig(script: LabScript): Promise<string> {
  const model = await startLabModel(script, { contextWindow: 1_000_000 });
  atEnd(model.close);
  return model.configFor('chat');
}
