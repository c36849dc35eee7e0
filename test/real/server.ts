import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { isListening } from '../../embedded/ports';
import { eventually } from '../support/eventually';

/** Starts a program, and waits until it listens on this port of 127.0.0.1. */
export async function startServer(port: number, program: string, args: string[], options: SpawnOptions = {}) {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout!, child.stderr!]) {
    stream.on('data', (chunk) => {
      output += chunk;
    });
  }
  await eventually(async () => child.exitCode !== null || (await isListening(port)), 180_000);
  if (child.exitCode !== null) throw new Error(`${program} did not start:\n${output}`);
  return {
    output: () => output,
    async stop() {
      child.kill();
      await exited;
    },
  };
}
