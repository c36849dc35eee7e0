import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePort } from '../../embedded/ports';
import { toolOf } from '../../engine/loop/tools';
import { createRegistry } from '../../features';
import { eventually } from '../support/eventually';
import { fromConda } from './install';
import { startServer } from './server';

export const TOOLS = createRegistry().functions.map(toolOf);

export const installLlamaCpp = () => fromConda('llama.cpp', ['llama.cpp=9222=cpu*']);

export async function startLlamaCpp(model: string, args: string[]) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const all = ['--model', model, '--port', String(port), '--offline', '--jinja', '--parallel', '1', ...args];
  const { stop } = await startServer(port, join(await installLlamaCpp(), 'llama-server'), all, { env: {} });
  await eventually(async () => (await fetch(`${url}/health`)).ok);
  return { url, close: stop };
}

/** It keeps its models in `home`. OLLAMA_NO_CLOUD stops it from asking ollama.com for recommendations. */
export async function startOllama(home: string) {
  const program = join(await fromConda('ollama', ['ollama=0.24.0=cpu*']), 'ollama');
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = { HOME: home, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: '1' };
  const { stop } = await startServer(port, program, ['serve'], { env });
  return {
    url,
    close: stop,
    /** Imports local weights, so nothing is pulled. */
    async create(name: string, modelfile: string, ...options: string[]) {
      writeFileSync(join(home, 'Modelfile'), modelfile);
      const args = ['create', name, '--file', join(home, 'Modelfile'), ...options];
      await promisify(execFile)(program, args, { env, maxBuffer: 2 ** 26 });
    },
  };
}

export async function postJson(url: string, body: object): Promise<any> {
  return (await fetch(url, { method: 'POST', body: JSON.stringify(body) })).json();
}
