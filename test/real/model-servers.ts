import { execFile, spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { toolOf } from '../../core/agent/request';
import { freePort } from '../../embedded/ports';
import { createRegistry } from '../../skills';
import { eventually } from '../support/eventually';
import { end } from '../support/nocturne';
import { fromConda } from './install';

export const TOOLS = createRegistry().functions.map(toolOf);

/** Starts a program with none of this machine's variables, and waits until `health` answers. */
export async function startServer(program: string, args: string[], health: string, env: object) {
  const child = spawn(program, args, { env: { PATH: process.env.PATH, ...env } });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      log += chunk;
    });
  }
  const close = () => end(child, 'SIGTERM');
  try {
    await eventually(async () => child.exitCode !== null || (await fetch(health)).ok, 240_000);
    if (child.exitCode !== null) throw new Error('It exited');
  } catch (cause) {
    await close();
    throw new Error(`${program} did not start:\n${log.slice(-3000)}`, { cause });
  }
  return { log: () => log, close };
}

export const installLlamaCpp = () => fromConda('llama.cpp', ['llama.cpp=9222=cpu*']);

export async function startLlamaCpp(model: string, args: string[]) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const all = ['--model', model, '--port', String(port), '--offline', '--jinja', '--parallel', '1', ...args];
  const server = await startServer(join(await installLlamaCpp(), 'llama-server'), all, `${url}/health`, {});
  return { ...server, url };
}

/** It keeps its models in `home`. OLLAMA_NO_CLOUD stops it from asking ollama.com for recommendations. */
export async function startOllama(home: string) {
  const program = join(await fromConda('ollama', ['ollama=0.24.0=cpu*']), 'ollama');
  const url = `http://127.0.0.1:${await freePort()}`;
  const env = { HOME: home, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: '1' };
  const server = await startServer(program, ['serve'], url, env);
  return {
    ...server,
    url,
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
