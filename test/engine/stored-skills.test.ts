import { z } from 'zod';
import { clearCalls } from '../../engine/gate/clear';
import { invokeCall } from '../../engine/gate/invoke';
import { defineFunction } from '../../engine/gate/operation';
import { Registry } from '../../engine/gate/registry';
import { followStoredSkills, publishSkills } from '../../engine/gate/stored-skills';
import { appendOwnCall } from '../../engine/loop/replies';
import { createRun } from '../../engine/loop/runs';
import { startApi, type TestApi } from '../support/api';
import { eventually } from '../support/eventually';

const outside = { name: 'tickets', endpoint: 'http://127.0.0.1:1/' };
const answer = jest.fn();
const openTicket = defineFunction({
  name: 'open-ticket',
  description: 'Opens a ticket.',
  input: z.object({}),
  right: 'use-assistant',
  remote: true,
  effect: { assess: async () => ({ effect: 'write', outside: { ...outside } }) },
  async handler({ send }) {
    const sent = await send(outside, async (claim) => {
      await claim?.();
      return { ok: true, text: await answer() };
    });
    return sent.text;
  },
});
const skill = { name: 'tickets', description: 'Tickets.', guide: 'Be brief.', functions: [openTicket] };

let api: TestApi;
beforeAll(async () => {
  api = await startApi({ services: { registry: new Registry([], [skill]) } });
});
afterAll(() => api.close());
beforeEach(() => answer.mockReset());

async function approvedCall() {
  const { signal } = new AbortController();
  const services = { ...api.services, signal };
  const owner = { kind: 'task', subjectId: 1, iteration: 1, userId: api.admin.id } as const;
  const runId = await createRun(api.db, { ...owner, model: { slot: 'background' }, prompt: 'Open one.' });
  const callId = await appendOwnCall(api.db, runId, 1, '', { name: openTicket.name, arguments: {} });
  const pending = async () => {
    await clearCalls(services, runId);
    return (await api.admin.get(`/v1/approvals?state=pending&runId=${runId}`)).body.items;
  };
  await api.admin.post(`/v1/approvals/${(await pending())[0].id}/approve`);
  return {
    pending,
    invoke: () => invokeCall(services, callId, signal),
    outcome: () => api.db.one`select status, result from calls where id = ${callId}`,
  };
}

test('stored skills follow their rows, and cannot replace what is built in', async () => {
  const registry = new Registry([openTicket], []);
  let stored = [{ ...skill, functions: [{ ...openTicket }, { ...openTicket, name: 'close-ticket' }] }];
  const stop = await followStoredSkills({ ...api.services, registry }, [async () => stored]);
  expect(registry.functions.map(({ name }) => name)).toEqual(['open-ticket', 'close-ticket']);
  expect(registry.find('open-ticket')).toBe(openTicket);

  stored = [];
  await publishSkills(api.db);
  await eventually(() => registry.skills.length === 0 && !registry.find('close-ticket'));
  await stop();
});

test('of two workers, one sends a write to another system', async () => {
  answer.mockResolvedValue('Ticket 7');
  const call = await approvedCall();
  await Promise.all([call.invoke(), call.invoke()]);
  expect(answer).toHaveBeenCalledTimes(1);
  expect(await call.outcome()).toEqual({ status: 'done', result: 'Ticket 7' });
});

test('a lost result is unknown until an approver settles it', async () => {
  answer.mockRejectedValue(new Error('The connection was reset'));
  const call = await approvedCall();
  await call.invoke();
  await call.invoke();
  expect(answer).toHaveBeenCalledTimes(1);
  expect(await call.outcome()).toMatchObject({ status: 'unknown' });

  const viewer = await api.asUser({ rights: ['use-assistant'] });
  const approver = await api.asUser({ rights: ['approve'] });
  expect((await viewer.get('/v1/ledger')).body.items).toEqual([]);
  const [entry] = (await approver.get('/v1/ledger?state=unknown')).body.items;
  expect(entry).toMatchObject({ nodeId: null, nodeName: 'tickets' });
  expect((await approver.post(`/v1/ledger/${entry.id}/settle`, { outcome: 'done' })).status).toBe(204);
});

test('an approval is void once the address differs', async () => {
  const call = await approvedCall();
  outside.endpoint = 'http://127.0.0.1:2/';
  await call.invoke();
  expect(answer).not.toHaveBeenCalled();
  expect(await call.pending()).toHaveLength(1);
});
