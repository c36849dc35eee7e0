import { appendOwnCall } from '../../engine/loop/replies';
import { loadRun } from '../../engine/loop/runs';
import { advanceTask } from '../../engine/tasks/advance';
import { createRegistry } from '../../features';
import { stepScript } from '../../features/scripts/step';
import { startApi, type TestApi } from '../support/api';

let api: TestApi;
beforeAll(async () => {
  api = await startApi({ services: { registry: createRegistry() } });
});
afterAll(() => api.close());

const save = (name, fields) => api.admin.put(`/v1/scripts/${name}`, fields);

test('a script is saved, found in any letter case, and replaced only when that is meant', async () => {
  await save('Disk-Report', { source: 'return 1', description: 'Full disks' });
  expect((await save('disk-report', { source: 'return 2', replace: false })).status).toBe(409);
  await save('disk-report', { source: 'return 3' });
  expect((await api.admin.get('/v1/scripts/DISK-REPORT')).body).toMatchObject({
    name: 'Disk-Report',
    description: 'Full disks',
    source: 'return 3',
  });
  expect((await api.admin.get('/v1/scripts?search=full')).body.items).toHaveLength(1);
  expect((await api.admin.get('/v1/scripts?search=empty')).body.items).toEqual([]);
});

test.each([
  ['log(1);\nreturn (;', 'source: Line 2: SyntaxError'],
  ['log(1);\nconst password = "Tr0ub4dor-9931";', 'source: Line 2 seems to hold a secret'],
])('%j is not saved', async (source, reason) => {
  expect((await save('bad', { source })).body.reason).toContain(reason);
});

test.each([
  'for (const key of Object.keys(input)) log(key);',
  'const key = node.name + ":" + index;\nreturn { key: row.id };',
  'for (const token of text.split(" ")) log(token);',
  'const token = words[0];',
  'const community = input.community;',
  'return /password|secret/.test(input.line);',
  '\uFEFFconst a = 1;\r\nreturn a;\r\n',
])('%j is not taken for a secret', async (source) => {
  expect((await save('good', { source })).body).toEqual({ id: expect.any(Number) });
});

/** The run of a script, one step after it has made `count` calls. */
async function after(count, request, meanwhile = async () => {}) {
  const { db, services } = api;
  const { id } = (await api.admin.post('/v1/scripting/run', request)).body;
  await meanwhile();
  const { runId } = await advanceTask({ db, features: [] }, id);
  await db.transaction(async (tx) => {
    for (let n = 1; n <= count; n++)
      await appendOwnCall(tx, runId, n, '', { name: 'list-scripts', arguments: {} });
    await tx.run`update calls set status = 'done', result = '{}', settled_at = now() where run_id = ${runId}`;
  });
  const run = await loadRun(db, runId);
  // The second is a retry of the same step.
  await Promise.all([1, 2].map(() => stepScript(services, run, run.script, count + 1)));
  const [calls] = await db.column`select count(*) from calls where run_id = ${runId}`;
  return { ...(await loadRun(db, runId)), calls };
}

test('a step makes one call, and an endless script is stopped at the limit', async () => {
  const source = 'for (;;) call("list-scripts")';
  expect(await after(199, { source })).toMatchObject({ calls: 200, endedAt: null });
  expect(await after(200, { source })).toMatchObject({ calls: 200, failure: 'iteration-limit' });
});

test('a script that has left the library does not run from an old copy', async () => {
  await save('gone', { source: 'return 1' });
  const run = await after(0, { name: 'gone' }, () => api.db.run`delete from scripts where name = 'gone'`);
  expect(run).toMatchObject({
    failure: 'script-error',
    explanation: 'The script gone is no longer in the library.',
  });
});
