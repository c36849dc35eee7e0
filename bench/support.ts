import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../cli/client';
import { freePort } from '../embedded/ports';
import { type LabScript, startLabModel } from '../lab/model';

const PASSWORD = 'for this benchmark only';

export interface Subject {
  client: Client;
  /** Returns the milliseconds until it said that it was ready. */
  start(): Promise<number>;
  kill(signal: NodeJS.Signals): Promise<void>;
  close(): Promise<void>;
}

/** A real `nocturne serve` on its embedded servers, with every fsync on, and a model that answers at once. */
export async function startSubject(script: LabScript): Promise<Subject> {
  const model = await startLabModel(script, { contextWindow: 1_000_000 });
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-bench-'));
  writeFileSync(join(folder, 'conf'), model.configFor('chat'));
  const port = String(await freePort());
  const args = [
    join(__dirname, '../cli/main.js'),
    'serve',
    '--data',
    join(folder, 'data'),
    '--config',
    join(folder, 'conf'),
    '--port',
    port,
  ];
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, NOCTURNE_ADMIN_PASSWORD: PASSWORD };
  let child: ChildProcess;

  const start = async (): Promise<number> => {
    const began = performance.now();
    const started = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
    child = started;
    for await (const line of createInterface(started.stdout))
      if (line.includes('is ready')) return performance.now() - began;
    throw new Error('Nocturne did not start');
  };
  const kill = async (signal: NodeJS.Signals): Promise<void> => {
    await Promise.all([once(child, 'exit'), child.kill(signal)]);
  };

  await start();
  const url = `http://127.0.0.1:${port}`;
  const { token } = await new Client(url).post<{ token: string }>('/v1/login', {
    username: 'admin',
    password: PASSWORD,
  });
  const close = async (): Promise<void> => {
    await Promise.all([kill('SIGINT'), model.close()]);
    rmSync(folder, { recursive: true, force: true });
  };
  return { client: new Client(url, token), start, kill, close };
}

export async function until<Value>(
  check: () => Value | undefined | false | Promise<Value | undefined | false>,
  everyMs = 20,
): Promise<Value> {
  for (const giveUp = Date.now() + 300_000; Date.now() < giveUp; await sleep(everyMs)) {
    const value = await check();
    if (value) return value;
  }
  throw new Error('The benchmark gave up waiting');
}

/** Takes `count` samples in turn, and prints their median and their worst. */
export async function report(name: string, count: number, sample: () => Promise<number>): Promise<void> {
  const samples: number[] = [];
  while (samples.length < count) samples.push(await sample());
  samples.sort((a, b) => a - b);
  const ms = (value = Number.NaN): string => `${value.toFixed(value < 100 ? 1 : 0)} ms`.padStart(10);
  console.log(
    `${name.padEnd(56)} median ${ms(samples[count >> 1])}  worst ${ms(samples.at(-1))}  (${count} samples, load ${loadavg()[0]?.toFixed(1)})`,
  );
}
