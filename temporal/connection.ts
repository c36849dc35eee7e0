import { readFileSync } from 'node:fs';
import type { TLSConfig } from '@temporalio/client';

export interface TemporalOptions {
  namespace: string;
  /** For `Connection.connect` and `NativeConnection.connect` alike. */
  connection: { address: string; tls: TLSConfig | false; apiKey?: string };
}

const SWITCH = new Map([
  ['true', true],
  ['1', true],
  ['false', false],
  ['0', false],
]);

/** Reads the variables that Temporal's own CLI reads. An empty one counts as unset. */
export function temporalOptionsFrom(env: NodeJS.ProcessEnv): TemporalOptions {
  const address = env.TEMPORAL_ADDRESS;
  if (!address) throw new Error("Set TEMPORAL_ADDRESS to the Temporal server's host:port.");
  if (!/^(\[[^\]]+\]|[^\s:/]+)(:\d{1,5})?$/.test(address)) {
    throw new Error('TEMPORAL_ADDRESS must be host:port, with no scheme. For TLS, set TEMPORAL_TLS=true.');
  }
  return {
    namespace: env.TEMPORAL_NAMESPACE || 'default',
    connection: {
      address: /:\d+$/.test(address) ? address : `${address}:7233`,
      tls: tlsFrom(env),
      apiKey: env.TEMPORAL_API_KEY || undefined,
    },
  };
}

function tlsFrom(env: NodeJS.ProcessEnv): TLSConfig | false {
  const crt = readNamedFile(env, 'TEMPORAL_TLS_CLIENT_CERT_PATH');
  const key = readNamedFile(env, 'TEMPORAL_TLS_CLIENT_KEY_PATH');
  if (Boolean(crt) !== Boolean(key)) {
    throw new Error('Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH, or neither.');
  }
  const tls: TLSConfig = {
    clientCertPair: crt && key && { crt, key },
    serverRootCACertificate: readNamedFile(env, 'TEMPORAL_TLS_SERVER_CA_CERT_PATH'),
    serverNameOverride: env.TEMPORAL_TLS_SERVER_NAME || undefined,
  };
  const implied = Boolean(env.TEMPORAL_API_KEY) || Object.values(tls).some(Boolean);
  const enabled = env.TEMPORAL_TLS ? SWITCH.get(env.TEMPORAL_TLS.toLowerCase()) : implied;
  if (enabled === undefined) throw new Error('TEMPORAL_TLS must be true or false.');
  return enabled && tls;
}

function readNamedFile(env: NodeJS.ProcessEnv, variable: string): Buffer | undefined {
  const path = env[variable];
  try {
    return path ? readFileSync(path) : undefined;
  } catch (cause) {
    throw new Error(`${variable} names ${path}, which cannot be read.`, { cause });
  }
}
