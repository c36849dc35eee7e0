import { randomBytes } from 'node:crypto';
import { RIGHTS, type Right } from '../../core/access/actor';
import { clearCalls } from '../../engine/gate/clear';
import { CallWillBeRetried, invokeCall } from '../../engine/gate/invoke';
import { stopRun } from '../../engine/loop/ending';
import { appendOwnCall } from '../../engine/loop/replies';
import { report } from '../../engine/loop/report';
import { advanceOperator } from '../../engine/operators/advance';
import type { TaskStep } from '../../engine/tasks/advance';
import { advanceTask } from '../../engine/tasks/advance';
import { createLinuxHost } from '../../lab/linux';
import { type LabDevice, startLabSsh } from '../../lab/ssh';
import { openServices } from '../../workers/services';
import { serveApi } from '../support/api';
import { createDatabase } from '../support/database';

export const RESTART = 'sudo systemctl restart nginx';

export const allRightsBut = (lacking?: Right) =>
  RIGHTS.filter((right) => right !== 'administer' && right !== lacking);

export async function ok(request: Promise<{ status: number; body: any }>) {
  const { status, body } = await request;
  if (status >= 300) throw new Error(`${status}: ${JSON.stringify(body)}`);
  return body;
}

/** The real services and API in this process. There is no worker: a test takes the model's place, and moves each run. */
async function startInstallation() {
  const database = await createDatabase();
  const config = { providers: [], promptInjectionGuard: false, debugTags: [], source: 'none', warnings: [] };
  const services = await openServices(database.url, randomBytes(32), config);
  const api = await serveApi({ services });
  const { db } = services;
  const gate = { ...services, signal: new AbortController().signal };
  const closers: (() => Promise<unknown>)[] = [];

  async function carryOn(runId: number) {
    for (;;) {
      const clearance = await db.transaction((tx) => clearCalls({ ...gate, db: tx }, runId));
      if (clearance.kind !== 'run') return;
      for (const { id } of clearance.calls) {
        await invokeCall(gate, id, gate.signal).catch((error) => {
          if (!(error instanceof CallWillBeRetried)) throw error;
        });
      }
    }
  }

  function run(id: number) {
    /** How its latest call stands, once the gate has taken it as far as it goes. */
    async function proceed() {
      await carryOn(id);
      return db.one<{ id: number; status: string; result: string; approvalId: number | null }>`
        select id, status, coalesce(output, result, '') as result,
          (select id from approvals where call_id = calls.id and state = 'pending') as approval_id
        from calls where run_id = ${id} order by id desc limit 1`;
    }
    return {
      id,
      proceed,
      async call(name: string, input: Record<string, unknown> = {}, saying = '') {
        const [position] = await db.column<number>`select max(position) + 1 from steps where run_id = ${id}`;
        await appendOwnCall(db, id, position!, saying, { name, arguments: input });
        return proceed();
      },
      finish: (explanation: string, more = {}) =>
        stopRun(db, id, { state: 'completed', explanation, report: report.parse({ explanation, ...more }) }),
    };
  }

  function runIn(plan: TaskStep) {
    if (plan.kind !== 'run') throw new Error(`Nothing is due: ${JSON.stringify(plan)}`);
    return run(plan.runId);
  }

  const runOfTask = async (taskId: number) => runIn(await advanceTask({ db, features: [] }, taskId));

  return {
    ...api,
    gate,
    run,
    runOfTask,
    async startTask(client: Client, fields = {}) {
      const { id } = await ok(client.post('/v1/tasks', { prompt: 'Look into it.', ...fields }));
      return { ...(await runOfTask(id)), taskId: id as number };
    },
    async startChat(client: Client, message = 'Look into it.') {
      const { id } = await ok(client.post('/v1/chats', { permission: 'auto' }));
      await ok(client.post(`/v1/chats/${id}/messages`, { message }));
      const [runId] = await db.column<number>`select last_run_id from chats where id = ${id}`;
      return { ...run(runId!), chatId: id as number };
    },
    /** Takes in the operator's last iteration, if there is one, and begins the next. */
    async wakeOperator(operatorId: number) {
      const plan = await advanceOperator(db, operatorId);
      if (plan.kind === 'run') return runIn(plan);
      await db.run`update operators set asleep_since = null where id = ${operatorId}`;
      return runIn(await advanceOperator(db, operatorId));
    },
    async addNode(name: string, fields = {}, device: LabDevice = createLinuxHost(name)) {
      const login = { username: 'ops', password: 'quartz-heron-4417' };
      const server = await startLabSsh(device, login);
      closers.push(server.close);
      const ssh = { ...login, port: server.port };
      const node = { class: 'node', name, address: '127.0.0.1', platform: 'linux', ssh, ...fields };
      return { id: (await ok(api.admin.post('/v1/objects', node))).id as number, name, server };
    },
    async tokenOf(client: Client, rights?: Right[]) {
      const { token } = await ok(client.post('/v1/tokens', { name: randomBytes(4).toString('hex'), rights }));
      return api.withToken(token);
    },
    async close() {
      await api.close();
      await services.close();
      await Promise.all(closers.map((close) => close()));
      await database.drop();
    },
  };
}

type Api = Awaited<ReturnType<typeof serveApi>>;
export type Client = Api['anonymous'];
export type User = Api['admin'];
export type Installation = Awaited<ReturnType<typeof startInstallation>>;

/** One for all the tests of a file. Its members can be used once the tests have begun. */
export function useInstallation(): Installation {
  const installation = {} as Installation;
  beforeAll(async () => Object.assign(installation, await startInstallation()), 120_000);
  afterAll(() => installation.close?.());
  return installation;
}
