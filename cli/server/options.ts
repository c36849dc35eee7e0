import { homedir } from 'node:os';
import { join } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';

export interface ServerOptions {
  config?: string;
  data?: string;
  host: string;
  port: number;
  metricsPort?: number;
}

export function configOption(): Option {
  return new Option('--config <file>', "providers, in NetXMS's INI format").env('NOCTURNE_CONFIG');
}

export function dataOption(): Option {
  const folder = join(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'nocturne');
  return new Option('--data <dir>', 'where it keeps its data').env('NOCTURNE_DATA').default(folder);
}

export function hostOption(): Option {
  return new Option('--host <address>', 'the address to listen on').env('NOCTURNE_HOST').default('127.0.0.1');
}

export function portOption(): Option {
  return new Option('--port <number>', 'the port to listen on; 0 picks a free one')
    .env('NOCTURNE_PORT')
    .default(8787)
    .argParser(parsePort);
}

export function metricsPortOption(): Option {
  return new Option('--metrics-port <number>', 'serve /metrics and /healthz here')
    .env('NOCTURNE_METRICS_PORT')
    .argParser(parsePort);
}

function parsePort(text: string): number {
  if (!/^\d{1,5}$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('It must be 0 to 65535.');
  return Number(text);
}
