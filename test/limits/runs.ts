import { saveFromRun, saveRequest } from '../../engine/knowledge/by-runs';
import { appendOwnCall } from '../../engine/loop/replies';
import { createRun, loadRun, type NewRun } from '../../engine/loop/runs';
import { createRegistry } from '../../features';
import { stepScript } from '../../features/scripts/step';
import { assistantAt } from '../mcp/support';
import { startApi, type TestApi } from '../support/api';
import { type Probes, repeat } from './probe';

const CALL = { name: 'get-object', arguments: { object: 1 } };
const CALLING = 'call("get-object", { object: 1 });';
let api: TestApi;
let serial = 0;

beforeAll(async () => {
  api = await startApi({ services: { registry: createRegistry() } });
  api.server.keepAliveTimeout = 0;
});
afterAll(() => api.close());

const addRun = (fields: Partial<NewRun> = {}) =>
  createRun(api.db, {
    kind: 'task',
    subjectId: ++serial,
    iteration: 1,
    userId: api.admin.id,
    narrowedTo: null,
    model: { slot: 'background' },
    prompt: 'a',
    ...fields,
  });

/** Takes a script a step on, after calls that each returned `length` characters. It rejects if the run fails. */
export async function stepAfter(source: string, calls = 0, length = 1) {
  const script = { name: null, source, input: {} };
  const runId = await addRun({ script });
  await api.db.transaction(async (tx) => {
    for (let position = 1; position <= calls; position++) await appendOwnCall(tx, runId, position, '', CALL);
    await tx.run`
      update calls set status = 'done', output = repeat('a', ${length}), settled_at = now() where run_id = ${runId}`;
  });
  await stepScript(api.services as any, (await loadRun(api.db, runId))!, script, calls + 1);
  const { state, explanation } = (await loadRun(api.db, runId))!;
  if (state === 'failed') throw new Error(explanation!);
}

/** Limits on what a run may do. Its past is written into the tables, and only the last step is taken. */
export const RUN_PROBES: Probes = {
  "A script's calls": (count) => stepAfter(CALLING.repeat(count), count - 1),
  'Characters that those calls return': (count) => stepAfter(CALLING, 1, count),

  async 'Documents saved by a run'(count) {
    const context = { ...api.services, actor: api.admin.actor, call: { runId: await addRun() } };
    await repeat(count, () =>
      saveFromRun(context as any, saveRequest.parse({ title: `Finding ${++serial}`, text: 'a' })),
    );
  },
  async "A user's unfinished calls over MCP"(count) {
    const user = await api.asUser({ rights: ['use-assistant'], grants: { read: [1] } });
    await repeat(count - 1, () => addRun({ kind: 'mcp', userId: user.id }));
    const assistant = await assistantAt(`${api.url}/mcp`, user.token);
    const { isError, text } = await assistant.call(CALL.name, CALL.arguments);
    if (isError) throw new Error(text);
  },
};
