import { advanceChange } from '../../features/changes/advance';
import { takeStep } from '../../features/changes/steps';
import { PLAN } from './planted';
import { ok, useInstallation } from './support';

const site = useInstallation();

test("a failed check's output stays with those who can read the node that it ran on", async () => {
  const { admin, gate } = site;
  const device = { attach() {}, exec: () => ({ stdout: 'kx93w\n', stderr: '', exitCode: 0 }) };
  const [changed, other] = [await site.addNode('web-1'), await site.addNode('db-1', {}, device)];
  const reader = await site.asUser({ rights: ['approve'], grants: { control: [changed.id] } });
  const preChecks = [{ node: other.id, command: 'uptime', expect: 'at-least', value: 1 }];
  const { id } = await ok(
    admin.post('/v1/changes', { ...PLAN, title: 'Touch', nodes: [changed.id], preChecks }),
  );

  const run = await site.startTask(admin);
  const { approvalId } = await run.call('submit-change', { id });
  await ok(admin.post(`/v1/approvals/${approvalId}/approve`));
  await run.proceed();
  await advanceChange(gate, id);
  await takeStep(gate, id, changed.id, 'prepare');
  await advanceChange(gate, id);

  const { outcome } = await ok(reader.get(`/v1/approvals/${approvalId}`));
  expect(outcome.summary).toBe('It was not sent. A pre-check failed: On db-1: uptime → is at least 1.');
  const record = await ok(admin.get(`/v1/changes/${id}/nodes/${changed.id}`));
  expect(record.preChecks).toMatchObject([{ nodeId: other.id, reason: '"kx93w" is not a number' }]);
});
