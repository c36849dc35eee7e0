import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Client, Connection } from '@temporalio/client';
import type { ObjectRight, Right } from '../../core/access/actor';
import type { Database } from '../../core/store/db';
import { freePort } from '../../embedded/ports';
import { createLinuxHost } from '../../lab/linux';
import {
  type LabFormat,
  type LabModel,
  type LabReply,
  type LabRequest,
  type LabScript,
  startLabModel,
} from '../../lab/model';
import { type LabDevice, startLabSsh } from '../../lab/ssh';
import { adminOf, setQuickPassword } from './accounts';
import { ADMIN_PASSWORD, clientFor } from './api';
import { openDatabase } from './database';
import { eventually } from './eventually';
import { createNamespace } from './temporal';

export const CLI = join(__dirname, '../../dist/cli/main.js');
export const LAB_PASSWORD = 'quartz-heron-4417';

export const call = (name: string, input: Record<string, unknown> | string = {}) => ({
  name,
  arguments: input,
});
export const ssh = (node: string, command: string) => call('execute-ssh-command', { node, command });
export const finish = (explanation: string, more = {}) => ({
  calls: [call('finish-iteration', { explanation, ...more })],
});
export const resultsIn = (request: LabRequest) =>
  request.messages.filter(({ role }) => role === 'tool').map(({ text }) => text);

export const citationsOf = (request: LabRequest) =>
  resultsIn(request).map((text) => `call:${/call="(\d+)"/.exec(text)?.[1]}`);
/** Records an observation, which cites every call so far unless it says otherwise. */
export const observe = (fields: Record<string, unknown>) => (request: LabRequest) => ({
  calls: [call('record-observation', { severity: 'minor', evidence: citationsOf(request), ...fields })],
});

/** A script that gives its nth reply when the conversation holds n replies, so a retry gets the same one. */
export function replies(...steps: (LabReply | LabScript)[]): LabScript {
  return (request) => {
    const step = steps[request.messages.filter(({ role }) => role === 'assistant').length] ?? {
      text: 'Done.',
    };
    return typeof step === 'function' ? step(request) : step;
  };
}

const citingScripts = new WeakSet<LabScript>();

/** Marks a script that answers a request for citations itself. For any other, all of the run's calls are cited. */
export function citingItself(script: LabScript): LabScript {
  citingScripts.add(script);
  return script;
}

function citeEverything(request: LabRequest): LabReply | undefined {
  const last = request.messages.at(-1);
  if (last?.role !== 'user' || !last.text.includes('[Nocturne] Your answer cites no evidence'))
    return undefined;
  return { text: citationsOf(request).join(' ') || 'none' };
}

/** Never answers; resolves when the client hangs up. */
export const hang: LabScript = ({ signal }) => once(signal, 'abort').then(() => ({}));

/** Starts the built command and waits for it to say that it is ready. */
export async function launch(
  args: string[],
  env: NodeJS.ProcessEnv,
  onOutput: (text: string) => void = () => {},
  cli = CLI,
) {
  const child = spawn(process.execPath, [cli, ...args], {
    env: { PATH: process.env.PATH, HOME: process.env.HOME, NOCTURNE_TEST_CHECK_REPLIES: '1', ...env },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      output += chunk;
      onOutput(String(chunk));
      if (process.env.NOCTURNE_TEST_VERBOSE) process.stderr.write(chunk);
    });
  }
  await eventually(() => /is ready/.test(output) || child.exitCode !== null, 90_000);
  if (child.exitCode !== null) throw new Error(`nocturne ${args[0]} exited:\n${output}`);
  return child;
}

export async function end(child: ChildProcess, signal: NodeJS.Signals) {
  if (child.exitCode === null && child.signalCode === null)
    await Promise.all([once(child, 'exit'), child.kill(signal)]);
  return child.exitCode;
}

interface Options {
  format?: LabFormat;
  contextWindow?: number;
  /** The whole config file, in place of one provider that serves every slot. */
  config?: (model: LabModel) => string;
  /** It runs its own Postgres and Temporal, as for a user, so `db` and `temporal` are not available. */
  embedded?: boolean;
  env?: NodeJS.ProcessEnv;
  /** The built command of another version, for the first start only. */
  cli?: string;
}

/** A real `nocturne serve` in its own process, on its own database and namespace, with a scripted model. */
export async function startNocturne({
  format = 'chat',
  contextWindow,
  config,
  embedded,
  env: extra,
  cli,
}: Options = {}) {
  const scripts = new Map<string, { script: LabScript; requests: LabRequest[] }>();
  const model = await startLabModel(
    (request) => {
      const opening = request.messages.map(({ text }) => text).join();
      const tagged = (text: string) => [...scripts].findLast(([tag]) => text.includes(tag))?.[1];
      const entry = tagged(request.system) ?? tagged(opening);
      if (!entry) throw new Error('No script is registered for this request');
      const citations = !citingScripts.has(entry.script) && citeEverything(request);
      if (citations) return citations;
      entry.requests.push(request);
      return entry.script(request);
    },
    { contextWindow },
  );
  const folder = mkdtempSync(join(tmpdir(), 'nocturne-test-'));
  const configFile = join(folder, 'nocturne.conf');
  writeFileSync(configFile, config?.(model) ?? model.configFor(format));

  const database = embedded ? undefined : await openDatabase();
  const db = database?.db as Database;
  if (db) await adminOf(db);
  // Tests count logins and commands, so those that want snapshots in the background turn them on.
  if (db)
    await db.run`insert into settings (name, value) values ('Snapshots.IntervalHours', '0') on conflict do nothing`;
  const temporalServer = embedded ? undefined : await createNamespace();
  const env: NodeJS.ProcessEnv = {
    NOCTURNE_ADMIN_PASSWORD: ADMIN_PASSWORD,
    NOCTURNE_CONFIG: configFile,
    NOCTURNE_SECRET_KEY: embedded ? undefined : randomBytes(32).toString('hex'),
    DATABASE_URL: database?.url,
    TEMPORAL_ADDRESS: temporalServer?.address,
    TEMPORAL_NAMESPACE: temporalServer?.namespace,
    ...extra,
  };
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  let log = '';
  const serve = (command?: string) =>
    launch(
      ['serve', '--data', join(folder, 'data'), '--port', String(port)],
      env,
      (text) => {
        log += text;
      },
      command,
    );
  let child = await serve(cli);

  const logIn = async (username: string, password: string) =>
    clientFor(url, (await clientFor(url).call('login', { username, password })).token);
  const admin = await logIn('admin', ADMIN_PASSWORD);
  const connection = temporalServer && (await Connection.connect({ address: temporalServer.address }));
  const closers: (() => Promise<unknown>)[] = [];

  async function ok(response: ReturnType<typeof admin.post>) {
    const { status, body } = await response;
    if (status >= 300) throw new Error(`${status}: ${JSON.stringify(body)}`);
    return body;
  }

  /** Requests that hold the returned tag, in the system prompt or any message, go to this script. */
  function script(answer: LabScript, tag = `case-${randomBytes(4).toString('hex')}`) {
    const requests: LabRequest[] = [];
    scripts.set(tag, { script: answer, requests });
    return { tag, requests };
  }

  async function addDevice(name: string, device: LabDevice, fields: Record<string, unknown> = {}) {
    const server = await startLabSsh(device, { username: 'ops', password: LAB_PASSWORD });
    closers.push(server.close);
    const login = { port: server.port, username: 'ops', password: LAB_PASSWORD };
    const node = {
      class: 'node',
      name,
      address: '127.0.0.1',
      platform: 'linux',
      ssh: login,
      ...fields,
    } as const;
    const { id } = await admin.call('create-object', node);
    return { id, name, server };
  }

  async function task(answer: LabScript, fields: Record<string, unknown> = {}, client = admin) {
    const { tag, requests } = script(answer);
    const { id } = await client.call('create-task', {
      ...fields,
      prompt: `${fields.prompt ?? 'Look into it.'} ${tag}`,
    });
    const get = () => client.call('get-task', { id });
    const runId = async () => (await eventually(async () => (await get()).runs.at(-1))).id;
    return {
      id,
      requests,
      get,
      runId,
      run: async () => client.call('get-run', { id: await runId() }),
      until: (state: string) =>
        eventually(async () => {
          const now = await get();
          if (now.state !== state)
            throw new Error(
              `The task is ${now.state}, not ${state}: ${now.explanation}\n${log.slice(-2000)}`,
            );
          return now;
        }),
      /** The oldest one that is pending, once there is one. */
      approval: () =>
        eventually(async () =>
          (await admin.call('list-approvals', { state: 'pending', runId: await runId() })).items.at(-1),
        ),
    };
  }

  return {
    url,
    env,
    admin,
    db,
    model,
    temporal: (connection && new Client({ connection, namespace: temporalServer.namespace }))!,
    log: () => log,
    ok,
    script,
    task,
    addDevice,
    approve: (approval: { id: number }, client = admin) => client.call('approve-call', { id: approval.id }),
    async addHost(name = `web-${randomBytes(3).toString('hex')}`, fields: Record<string, unknown> = {}) {
      const host = createLinuxHost(name);
      return { ...(await addDevice(name, host, fields)), host };
    },
    /** `grants` maps an object's id to the rights on it. */
    async addUser(rights: Right[], grants: Record<number, ObjectRight[]> = {}) {
      const name = `user-${randomBytes(3).toString('hex')}`;
      const { id } = await admin.call('create-user', { username: name, rights });
      await setQuickPassword(db, id);
      for (const [objectId, granted] of Object.entries(grants)) {
        await admin.call('set-grant', { objectId, principalId: id, rights: granted });
      }
      return { ...(await logIn(name, ADMIN_PASSWORD)), id, name };
    },
    /** Runs `work` with a setting changed. */
    async withSetting<T>(name: string, value: unknown, work: () => Promise<T>) {
      await admin.call('change-setting', { name, value });
      return work().finally(() => admin.call('reset-setting', { name }));
    },
    signal: (signal: NodeJS.Signals) => child.kill(signal),
    kill: (signal: NodeJS.Signals = 'SIGKILL') => end(child, signal),
    async start() {
      child = await serve();
    },
    async stop() {
      // Only an orderly stop takes the embedded servers along.
      await end(child, embedded ? 'SIGINT' : 'SIGKILL');
      await Promise.all([...closers.map((close) => close()), model.close(), connection?.close()]);
      await database?.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export type Nocturne = Awaited<ReturnType<typeof startNocturne>>;

/** One Nocturne for all the tests of a file. Its members can be used once the tests have begun. */
export function useNocturne(options?: Options): Nocturne {
  const nocturne = {} as Nocturne;
  beforeAll(async () => Object.assign(nocturne, await startNocturne(options)), 120_000);
  afterAll(() => nocturne.stop?.());
  return nocturne;
}
