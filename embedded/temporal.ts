import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { parse } from 'yaml';
import { privateFolder } from './data-folder';
import { findTemporal } from './find-temporal';
import { freePort, isListening, LOOPBACK } from './ports';
import { supervise } from './supervise';

export interface EmbeddedTemporal {
  address: string;
  namespace: string;
  /** The origin of the UI, which serves its pages under /temporal. */
  uiUrl: string;
  stop(): Promise<void>;
}

const NAMESPACE = 'default';
const RETENTION = msToTs('30 days');

/** Runs Temporal on `dataDir`, which the caller has claimed. `tuning` adds to the shared dynamic config. */
export async function startTemporal(
  dataDir: string,
  tuning: Record<string, unknown> = {},
): Promise<EmbeddedTemporal> {
  const folder = privateFolder(dataDir, 'temporal');
  const [program, port, uiPort] = await Promise.all([findTemporal(), freePort(), freePort()]);
  const database = join(folder, 'temporal.db');
  const address = `${LOOPBACK}:${port}`;
  const dynamicConfig = Object.entries({ ...sharedTuning(), ...tuning });

  const stop = await supervise({
    name: 'Temporal',
    folder,
    command: [
      program,
      'server',
      'start-dev',
      `--ip=${LOOPBACK}`,
      `--port=${port}`,
      `--ui-port=${uiPort}`,
      '--ui-public-path=/temporal',
      `--db-filename=${database}`,
      '--sqlite-pragma=journal_mode=WAL',
      ...dynamicConfig.map(([key, value]) => `--dynamic-config-value=${key}=${JSON.stringify(value)}`),
    ],
    stopSignal: 'SIGTERM',
    // An orderly stop takes two seconds, and everything that Temporal has acknowledged is already on disk.
    leftoverSignal: 'SIGKILL',
    prepare() {
      discardUnfinished(database);
      // HOME is changed to hide the user's own CLI profiles. GOGC uses more memory to save CPU time.
      return { HOME: folder, TEMPORAL_VERSION_CHECK_DISABLED: '1', GOGC: '300' };
    },
    async probe() {
      // gRPC backs off for a second after a refused connection, so it is not tried before the port is open.
      if (!(await isListening(port)) || !(await isListening(uiPort))) throw new Error('Not listening yet');
      await ensureRetention(address);
      rmSync(unfinishedMark(database), { force: true });
    },
  });
  return { address, namespace: NAMESPACE, uiUrl: `http://${LOOPBACK}:${uiPort}`, stop };
}

function unfinishedMark(database: string): string {
  return `${database}.unfinished`;
}

/** The server makes its tables only if the file is absent, so it never recovers from an interrupted first start. */
function discardUnfinished(database: string): void {
  if (existsSync(database) && !existsSync(unfinishedMark(database))) return;
  writeFileSync(unfinishedMark(database), '');
  for (const suffix of ['', '-wal', '-shm']) rmSync(`${database}${suffix}`, { force: true });
}

function sharedTuning(): Record<string, unknown> {
  const file = join(__dirname, '../temporal/dynamic-config.yaml');
  const config: Record<string, [{ value: unknown }]> = parse(readFileSync(file, 'utf8'));
  return Object.fromEntries(Object.entries(config).map(([key, [{ value }]]) => [key, value]));
}

async function ensureRetention(address: string): Promise<void> {
  const connection = await Connection.connect({ address });
  try {
    const { workflowService } = connection;
    const { config } = await workflowService.describeNamespace({ namespace: NAMESPACE });
    if (Number(config?.workflowExecutionRetentionTtl?.seconds) >= Number(RETENTION.seconds)) return;
    await workflowService.updateNamespace({
      namespace: NAMESPACE,
      config: { workflowExecutionRetentionTtl: RETENTION },
    });
  } finally {
    await connection.close();
  }
}
