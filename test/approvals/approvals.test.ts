import { randomUUID } from 'node:crypto';
import { eventually } from '../support/eventually';
import { replies, resultsIn, ssh, useNocturne } from '../support/nocturne';

const nocturne = useNocturne();
const RESTART = 'sudo systemctl restart nginx';

async function askToRestart(client = nocturne.admin, host?: Awaited<ReturnType<typeof nocturne.addHost>>) {
  const node = host ?? (await nocturne.addHost());
  const task = await nocturne.task(replies({ calls: [ssh(node.name, RESTART)] }), {}, client);
  const approval = await task.approval();
  const toldToModel = async () => {
    await task.until('completed');
    return resultsIn(task.requests.at(-1)!).join('\n');
  };
  return { ...node, task, approval, toldToModel };
}

/** A decision that the run has yet to hear of, as when Nocturne was down. */
const approveUnheard = (approvalId: number, deciderId: number, decidedAgo = '0 s') =>
  nocturne.db.run`
    update approvals set state = 'approved', decider_id = ${deciderId}, decided_at = now() - ${decidedAgo}::interval
    where id = ${approvalId}`;
const wake = (runId: number) => nocturne.temporal.workflow.getHandle(`run-${runId}`).signal('wake');

test('the model reads why a call was rejected, and the rest of its reply is skipped', async () => {
  const { name, server } = await nocturne.addHost();
  const task = await nocturne.task(
    replies({ calls: [ssh(name, RESTART), ssh(name, 'sudo systemctl stop cron'), ssh(name, 'uptime')] }),
  );
  const approval = await task.approval();
  await nocturne.ok(
    nocturne.admin.post(`/v1/approvals/${approval.id}/reject`, { reason: 'Not during the sale' }),
  );
  await task.until('completed');

  expect(resultsIn(task.requests[1]!)).toEqual([
    expect.stringContaining('admin rejected this call. Their reason: Not during the sale'),
    expect.stringContaining('status="skipped"'),
    expect.stringContaining('status="skipped"'),
  ]);
  expect(server.commands).toEqual([]);
  const { items } = (await nocturne.admin.get(`/v1/approvals?runId=${approval.runId}`)).body;
  expect(items.map(({ state }) => state)).toEqual(['withdrawn', 'rejected']);
});

test('a change that fails keeps the next one of its reply from being sent, though both were approved', async () => {
  const { name, server } = await nocturne.addHost();
  const task = await nocturne.task(
    replies({ calls: [ssh(name, 'sudo systemctl restart nothing'), ssh(name, RESTART)] }),
  );
  const { runId } = await task.approval();
  for (const approval of (await nocturne.admin.get(`/v1/approvals?runId=${runId}`)).body.items)
    await nocturne.approve(approval);
  await task.until('completed');
  expect(server.commands).toEqual(['sudo systemctl restart nothing']);
});

test('an unanswered approval expires, which rejects the call', () =>
  nocturne.withSetting('AI.ApprovalTimeout', 1, async () => {
    const { name, server } = await nocturne.addHost();
    const task = await nocturne.task(replies({ calls: [ssh(name, RESTART)] }));
    await task.until('completed');
    const [{ result, approvalId }] = (await task.run()).steps[1].calls;
    expect(result).toContain('Nobody approved this call in time');
    expect((await nocturne.admin.post(`/v1/approvals/${approvalId}/approve`)).status).toBe(409);
    expect(server.commands).toEqual([]);
  }));

test('approvers are reminded of an approval that still waits', () =>
  nocturne.withSetting('AI.ApprovalReminder', 1, async () => {
    const { approval } = await askToRestart();
    const titles = () =>
      nocturne.db
        .column<string>`select title from messages where link = ${`/approvals/${approval.id}`} order by id`;
    await eventually(async () => (await titles()).length === 2);
    expect((await titles())[1]).toMatch(/^Still waiting for approval: sudo systemctl restart nginx on web-/);
  }));

test('of many decisions at once, one wins, and it is the one that is acted on', async () => {
  const { approval, server, task } = await askToRestart();
  const verbs = ['approve', 'reject', 'approve', 'reject', 'approve', 'reject'];
  const answers = await Promise.all(
    verbs.map((verb) => nocturne.admin.post(`/v1/approvals/${approval.id}/${verb}`)),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409, 409, 409]);
  await task.until('completed');
  expect(server.commands).toEqual(
    verbs[answers.findIndex(({ status }) => status === 200)] === 'approve' ? [RESTART] : [],
  );
});

test('a forged signal approves nothing', async () => {
  const { approval, server, task } = await askToRestart();
  const run = nocturne.temporal.workflow.getHandle(`run-${approval.runId}`);
  const eventsBefore = (await run.fetchHistory()).events!.length;
  for (const handle of [run, nocturne.temporal.workflow.getHandle(`approval-${approval.id}`)]) {
    await eventually(() => handle.describe());
    for (const signal of ['approve', 'decision', 'wake'])
      await handle.signal(signal, { id: approval.id, state: 'approved' });
  }
  await eventually(async () =>
    (await run.fetchHistory())
      .events!.slice(eventsBefore)
      .some((event) => event.markerRecordedEventAttributes),
  );

  expect((await task.get()).state).toBe('waiting');
  expect((await task.approval()).id).toBe(approval.id);
  expect(server.commands).toEqual([]);
});

test('resetting the workflow in Temporal repeats neither the write nor a model call', async () => {
  const { approval, server, task } = await askToRestart();
  await nocturne.approve(approval);
  await task.until('completed');

  const workflowId = `run-${approval.runId}`;
  const handle = nocturne.temporal.workflow.getHandle(workflowId);
  await handle.result();
  const original = (await handle.describe()).runId;
  const completions = (await handle.fetchHistory()).events!.filter(
    (event) => event.workflowTaskCompletedEventAttributes,
  );
  for (const { eventId } of completions) {
    const { runId } = await nocturne.temporal.workflowService.resetWorkflowExecution({
      namespace: nocturne.temporal.options.namespace,
      workflowExecution: { workflowId, runId: original },
      workflowTaskFinishEventId: eventId,
      requestId: randomUUID(),
    });
    expect(await nocturne.temporal.workflow.getHandle(workflowId, runId).result()).toBe('completed');
  }
  expect(server.commands).toEqual([RESTART]);
  expect(task.requests).toHaveLength(2);
});

describe('an approval is asked for again', () => {
  const askedAgain = async ({ task, approval, server }: Awaited<ReturnType<typeof askToRestart>>) => {
    await wake(approval.runId);
    const next = await task.approval();
    expect(next).toMatchObject({ callId: approval.callId, command: RESTART });
    expect(next.id).not.toBe(approval.id);
    expect(server.commands).toEqual([]);
    return next;
  };

  test('when it was given more than 15 minutes ago', async () => {
    const asked = await askToRestart();
    const approver = await nocturne.addUser(['approve'], { [asked.id]: ['control'] });
    await approveUnheard(asked.approval.id, approver.id, '16 minutes');
    await nocturne.approve(await askedAgain(asked));
    await asked.task.until('completed');
    expect(asked.server.commands).toEqual([RESTART]);
  });

  test('when its approver has lost the right', async () => {
    const asked = await askToRestart();
    await approveUnheard(
      asked.approval.id,
      (await nocturne.addUser(['approve'], { [asked.id]: ['read'] })).id,
    );
    await askedAgain(asked);
  });

  test('when the node has been pointed somewhere else', async () => {
    const [asked, other] = await Promise.all([askToRestart(), nocturne.addHost()]);
    await nocturne.db
      .run`update objects set ssh = (select ssh from objects where id = ${other.id}) where id = ${asked.id}`;
    await nocturne.approve(asked.approval);
    expect((await askedAgain(asked)).targets[0].endpoint).toContain(String(other.server.port));
    expect(other.server.commands).toEqual([]);
  });
});

test('deciding takes the approve right and control of the node; without sight of the node, the approval does not exist', async () => {
  const { id, approval } = await askToRestart();
  const statusFor = async (rights: string[], granted: string[]) => {
    const user = await nocturne.addUser(rights, granted.length > 0 ? { [id]: granted } : {});
    return (await user.post(`/v1/approvals/${approval.id}/approve`)).status;
  };
  expect(await statusFor(['use-assistant'], ['control'])).toBe(403);
  expect(await statusFor(['approve'], ['read'])).toBe(403);
  expect(await statusFor(['approve'], [])).toBe(404);
  expect(await statusFor(['approve'], ['control'])).toBe(200);
});

test('a setting demands an approver other than the requester', () =>
  nocturne.withSetting('AI.RequireOtherApprover', true, async () => {
    const { id, approval, server, task } = await askToRestart();
    expect((await nocturne.admin.post(`/v1/approvals/${approval.id}/approve`)).body.reason).toMatch(
      /other than the requester/,
    );
    await nocturne.approve(approval, await nocturne.addUser(['approve'], { [id]: ['control'] }));
    await task.until('completed');
    expect(server.commands).toEqual([RESTART]);
  }));

test('a requester who loses control of the node gets nothing sent, whoever approves', async () => {
  const host = await nocturne.addHost();
  const requester = await nocturne.addUser(['use-assistant'], { [host.id]: ['control'] });
  const { approval, server, toldToModel } = await askToRestart(requester, host);
  await nocturne.ok(
    nocturne.admin.put(`/v1/objects/${host.id}/grants/${requester.id}`, { rights: ['read'] }),
  );
  await nocturne.approve(approval);
  expect(await toldToModel()).toContain('lacks the right "control"');
  expect(server.commands).toEqual([]);
});

test('cancelling a task withdraws its approval', async () => {
  const { id, approval, task } = await askToRestart();
  await nocturne.ok(nocturne.admin.post(`/v1/tasks/${task.id}/cancel`));
  expect((await nocturne.admin.post(`/v1/approvals/${approval.id}/approve`)).body.reason).toMatch(
    /already withdrawn/,
  );
  expect((await nocturne.admin.get(`/v1/audit?objectId=${id}&class=write`)).body.items).toMatchObject([
    { command: RESTART, approval: 'withdrawn', result: 'skipped' },
    { operation: 'create-object' },
  ]);
});

test('a dangerous command, or one with a placeholder in it, is neither sent nor offered for approval', async () => {
  const { id, name, server } = await nocturne.addHost();
  const task = await nocturne.task(
    replies((request) => ({
      calls: [
        ssh(name, 'sudo rm -rf /'),
        ssh(name, `grep '${/\[secret:\w+\]/.exec(request.messages[0]!.text)![0]}' /etc/app.conf`),
      ],
    })),
    { prompt: 'The setting is db_password=Tern-5519-x there.' },
  );
  await task.until('completed');
  const { id: runId, steps } = await task.run();
  expect(steps[1].calls.map(({ status }) => status)).toEqual(['blocked', 'error']);
  expect(server.commands).toEqual([]);
  expect((await nocturne.admin.get(`/v1/approvals?runId=${runId}`)).body.items).toEqual([]);
  expect((await nocturne.admin.get(`/v1/audit?objectId=${id}&class=dangerous`)).body.items).toMatchObject([
    { result: 'blocked' },
  ]);
});

test('a refused login is not tried again', async () => {
  const { name, server } = await nocturne.addHost();
  server.refuseLogins = true;
  const task = await nocturne.task(replies({ calls: [ssh(name, 'uptime')] }));
  expect(await task.until('completed')).toMatchObject({ assessment: 'unknown', evidence: [] });
  expect(server.logins.filter(({ method }) => method === 'password')).toHaveLength(1);
});
