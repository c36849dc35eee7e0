import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Connection, Client as TemporalClient } from '@temporalio/client';
import { Client } from 'pg';
import { claimDataFolder, startPostgres, startTemporal } from '../../embedded';
import { identifyProcess, isRunning, recordedProcess } from '../../embedded/processes';
import { eventually } from '../support/eventually';

// Under a folder of mode 700, with a space, and longer than a socket's path may be.
const parent = mkdtempSync(join(tmpdir(), 'nocturne-'));
const dataDir = join(parent, 'night shift', 'x'.repeat(120));
const inData = (...path: string[]) => join(dataDir, ...path);
const serverProcess = (name: string) => recordedProcess(inData(name, 'server.pid'))!;

afterAll(() => rmSync(parent, { recursive: true, force: true }));

async function query(url: string, sql: string) {
  const client = new Client({ connectionString: url });
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

async function withTemporal(address: string, use: (client: TemporalClient) => Promise<any>) {
  const connection = await Connection.connect({ address });
  return use(new TemporalClient({ connection })).finally(() => connection.close());
}

async function withServers(use: (postgres: any, temporal: any) => Promise<void>) {
  const claim = await claimDataFolder(dataDir);
  const [postgres, temporal] = await Promise.all([startPostgres(dataDir), startTemporal(dataDir)]);
  try {
    await use(postgres, temporal);
  } finally {
    await Promise.all([postgres.stop(), temporal.stop()]);
    claim.release();
  }
}

async function expectDataKept(postgres, temporal) {
  expect(await query(postgres.url, 'select * from kept')).toEqual([{ note: 'Zürich' }]);
  const workflow = await withTemporal(temporal.address, (client) =>
    client.workflow.getHandle('kept').describe(),
  );
  expect(workflow.status.name).toBe('RUNNING');
}

/** Another Nocturne, in a process group of its own as a shell would start it. Needs `npm run build`. */
async function startInOtherProcess() {
  const script = `
    const embedded = require('./dist/embedded');
    const dataDir = process.argv[1];
    process.on('SIGINT', () => console.log('interrupted'));
    process.on('SIGTERM', () => process.exit(1));
    embedded.claimDataFolder(dataDir)
      .then(() => Promise.all([embedded.startPostgres(dataDir), embedded.startTemporal(dataDir)]))
      .then(([postgres]) => console.log(postgres.url));`;
  const child = spawn(process.execPath, ['-e', script, dataDir], {
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [url] = await once(child.stdout, 'data');
  const killGroup = async () => {
    process.kill(-child.pid!, 'SIGKILL');
    await once(child, 'exit');
  };
  return { child, url: String(url).trim(), killGroup };
}

// Each test continues with the data folder that the one before it left.
test('a first start, even after an interrupted one, gives private and durable servers', async () => {
  mkdirSync(inData('postgres/draft-cut/data'), { recursive: true, mode: 0o700 });
  writeFileSync(inData('postgres/draft-cut/data/PG_VERSION'), '');
  mkdirSync(inData('temporal'), { mode: 0o700 });
  for (const file of ['temporal.db', 'temporal.db.unfinished']) writeFileSync(inData('temporal', file), '');
  let children: any[] = [];

  await withServers(async (postgres, temporal) => {
    children = ['postgres', 'temporal'].map(serverProcess);
    expect(readdirSync(inData('postgres'))).not.toContain('draft-cut');
    expect(statSync(parent).mode & 0o777).toBe(0o700);

    const facts =
      "select current_setting('fsync') fsync, current_setting('listen_addresses') listens, lower('ÄÖ')";
    expect(await query(postgres.url, facts)).toEqual([{ fsync: 'on', listens: '127.0.0.1', lower: 'äö' }]);
    const guess = Object.assign(new URL(postgres.url), { password: 'nocturne' });
    await expect(query(guess.href, 'select')).rejects.toThrow(/password authentication failed/);
    await query(postgres.url, "create table kept as select 'Zürich' note");

    await withTemporal(temporal.address, async ({ workflow, workflowService }) => {
      const { config } = await workflowService.describeNamespace({ namespace: temporal.namespace });
      expect(Number(config?.workflowExecutionRetentionTtl?.seconds)).toBe(30 * 86_400);
      await workflow.start('run', { workflowId: 'kept', taskQueue: 'unserved' });
    });
    expect(existsSync(inData('temporal/temporal.db-wal'))).toBe(true);
    expect(await (await fetch(`${temporal.uiUrl}/temporal/`)).text()).toContain('/temporal/_app/');
  });
  expect(children.map(isRunning)).toEqual([false, false]);
});

test('the servers outlive Ctrl-C and kill -9, and the next start replaces them', async () => {
  const other = await startInOtherProcess();
  const leftovers = ['postgres', 'temporal'].map(serverProcess);
  try {
    await expect(claimDataFolder(dataDir)).rejects.toThrow(
      `Nocturne (pid ${other.child.pid}) is already using`,
    );
    process.kill(-other.child.pid!, 'SIGINT');
    await once(other.child.stdout, 'data');
    expect(await query(other.url, 'select 1 one')).toEqual([{ one: 1 }]);
  } finally {
    await other.killGroup();
  }
  expect(leftovers.map(isRunning)).toEqual([true, true]);

  await withServers(async (postgres, temporal) => {
    expect(leftovers.map(isRunning)).toEqual([false, false]);
    await expectDataKept(postgres, temporal);
  });
});

test('after a power cut, a stranger that was given the recorded pids is left alone', async () => {
  const other = await startInOtherProcess();
  await other.killGroup();
  const servers = ['postgres', 'temporal'].map(serverProcess);
  for (const { pid } of servers) process.kill(-pid, 'SIGKILL');
  await eventually(() => !servers.some(isRunning));

  const lockFile = inData('postgres/cluster/data/postmaster.pid');
  const { uid, gid } = statSync(lockFile);
  const stranger = spawn('sleep', ['60'], { uid, gid, cwd: '/' });
  const claim = inData('claims', String(other.child.pid));
  for (const file of [lockFile, claim, inData('postgres/server.pid'), inData('temporal/server.pid')]) {
    writeFileSync(file, readFileSync(file, 'utf8').replace(/^\d+/, String(stranger.pid)));
  }
  try {
    await withServers(expectDataKept);
    expect(identifyProcess(stranger.pid!)).toBeDefined();
  } finally {
    stranger.kill();
  }
});

test('an exit that skips the orderly stop leaves no server behind', async () => {
  const other = await startInOtherProcess();
  const servers = ['postgres', 'temporal'].map(serverProcess);
  other.child.kill('SIGTERM');
  await expect(eventually(() => !servers.some(isRunning))).resolves.toBe(true);
});

test('a server that dies comes back on the same port', async () => {
  const report = jest.spyOn(console, 'error').mockImplementation(() => {});
  await withServers(async (postgres, temporal) => {
    const servers = ['postgres', 'temporal'].map(serverProcess);
    for (const { pid } of servers) process.kill(pid, 'SIGKILL');
    await eventually(() => !servers.some(isRunning));
    await eventually(() => expectDataKept(postgres, temporal).then(() => true));
  });
  expect(report).toHaveBeenCalledWith(expect.stringContaining('Postgres stopped unexpectedly'));
  report.mockRestore();
});

test('a Temporal that comes back without its database is set up again, and keeps the new one', async () => {
  const report = jest.spyOn(console, 'error').mockImplementation(() => {});
  await withServers(async (_postgres, temporal) => {
    for (const suffix of ['', '-wal', '-shm']) rmSync(inData(`temporal/temporal.db${suffix}`));
    process.kill(serverProcess('temporal').pid, 'SIGKILL');
    await eventually(() => existsSync(inData('temporal/temporal.db')));
    // While this mark stands, the next start would discard the database.
    await eventually(() => !existsSync(inData('temporal/temporal.db.unfinished')));
    const { config } = await withTemporal(temporal.address, ({ workflowService }) =>
      workflowService.describeNamespace({ namespace: temporal.namespace }),
    );
    expect(Number(config?.workflowExecutionRetentionTtl?.seconds)).toBe(30 * 86_400);
  });
  report.mockRestore();
});

test('a server that cannot start says why', async () => {
  writeFileSync(inData('postgres/cluster/data/postgresql.auto.conf'), 'no_such_setting = 1\n');
  await expect(startPostgres(dataDir)).rejects.toThrow(/Postgres did not start.*no_such_setting/s);
});
