import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Connection, Client as TemporalClient } from '@temporalio/client';
import { Client } from 'pg';
import { startPostgres, startTemporal } from '../../../embedded';
import { recordedProcess, terminate } from '../../../embedded/processes';
import { eventually } from '../../support/eventually';
import { PATIENCE_MS } from '../moments';

/** The embedded Postgres and Temporal. Their supervisor starts a killed one again a second later. */
export async function startServers(folder: string, defer: (stop: () => Promise<void>) => void) {
  const postgres = await startPostgres(folder);
  defer(postgres.stop);
  const temporal = await startTemporal(folder);
  defer(temporal.stop);

  async function administer(statement: string) {
    const client = new Client({ connectionString: postgres.url }).on('error', () => {});
    await client.connect();
    await client.query(statement).finally(() => client.end());
  }

  async function withTemporal<Result>(use: (client: TemporalClient) => Promise<Result>) {
    const connection = await Connection.connect({ address: temporal.address });
    return use(new TemporalClient({ connection })).finally(() => connection.close());
  }

  const probes = {
    postgres: () => administer('select'),
    temporal: () => withTemporal(async () => {}),
  };

  const temporalFiles = () =>
    readdirSync(join(folder, 'temporal'))
      .filter((name) => /^temporal\.db(-wal|-shm)?$/.test(name))
      .map((name) => join(folder, 'temporal', name));
  /** As bytes, the files hold every history, failure and search attribute, and what was overwritten too. */
  const readTemporal = () => Buffer.concat(temporalFiles().map((file) => readFileSync(file)));
  const deleted: Buffer[] = [];

  return {
    env: { DATABASE_URL: postgres.url, TEMPORAL_ADDRESS: temporal.address },
    logFiles: Object.keys(probes).map((name) => join(folder, name, 'server.log')),
    administer,
    runningWorkflows: () =>
      withTemporal(async ({ workflow }) => {
        const ids: string[] = [];
        for await (const { workflowId } of workflow.list({ query: "ExecutionStatus = 'Running'" }))
          ids.push(workflowId);
        return ids.sort();
      }),
    /** Returns how many were still running. */
    terminateWorkflows: (ids: string[]) =>
      withTemporal(async ({ workflow }) => {
        const results = await Promise.allSettled(ids.map((id) => workflow.getHandle(id).terminate()));
        return results.filter(({ status }) => status === 'fulfilled').length;
      }),
    async kill(name: keyof typeof probes) {
      // A full disk may have stopped it already.
      const running = await eventually(() => recordedProcess(join(folder, name, 'server.pid')), PATIENCE_MS);
      await terminate(running, 'SIGKILL');
    },
    untilBack: (name: keyof typeof probes) => eventually(() => probes[name]().then(() => true), PATIENCE_MS),
    deleteTemporalDatabase() {
      deleted.push(readTemporal());
      for (const file of temporalFiles()) rmSync(file);
    },
    /** The present one and those that were deleted. */
    temporalDatabases: () => [...deleted, readTemporal()],
  };
}
