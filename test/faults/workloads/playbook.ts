import { type Assignment, COMMANDS } from './assignment';

const MAX_RUNS = 2;
const SENT = ['fixed', 'failed'];

/**
 * A playbook that may run twice, on one node at a time, gets five alarms for four hosts of its own at once. Each alert
 * is sent twice. The first host has two alarms, and the cool-down allows one run there. So a line that is twice in a
 * host's log shows an alarm that ran twice, or a broken cool-down.
 */
export async function playbook(work: Assignment) {
  const { rig, job } = work;
  const write = work.write([]);
  for (const suffix of 'abcd')
    write.devices.push(
      await rig.addDevice({ name: `${job.name.replace('job', 'host')}${suffix}`, platform: 'linux' }),
    );
  const nodes = write.devices.map(({ name }) => name);
  const check = { command: COMMANDS.linux.read, expect: 'succeeds' } as const;

  const id = await work.create('playbook', {
    title: job.name,
    trigger: { alarm: `^${job.name} is down$` },
    nodes,
    preChecks: [check],
    commands: [COMMANDS.linux.write(write.mark)],
    postChecks: [check],
    maxRunsPerDay: MAX_RUNS,
    cooldownSeconds: 3600,
  });
  const decided = await work.until(async () => {
    const { state, approval } = await rig.api.call('get-playbook', { id });
    return (state === 'active' || approval?.state === 'rejected') && state;
  });
  if (decided !== 'active') return;

  const alerts = [nodes[0], ...nodes].map((host, index) => ({
    key: `${job.name}-${index}`,
    host,
    severity: 'warning',
    message: `${job.name} is down`,
  }));
  const send = () =>
    rig.api.request('/v1/intake/generic', {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify(alerts),
    });
  await Promise.all([send(), send()]);

  // A suspended playbook leaves no record of later alarms, but these all come in one transaction.
  const runs = await work.until(async () => {
    const all = await rig.api.list('list-playbook-runs', { id });
    return all.length > 0 && all.every(({ endedAt }) => endedAt) && all.reverse();
  });
  for (const { changeId } of runs) if (changeId) rig.journal.created.add(`change ${changeId}`);

  const fail = (problem: string) => {
    throw new Error(`Playbook ${id} ${problem}: ${JSON.stringify(runs)}`);
  };
  if (new Set(runs.map(({ alarmId }) => alarmId)).size !== alerts.length || runs.length !== alerts.length)
    fail('does not have one record for each alarm');
  const lines = write.devices.flatMap(({ log, markOf }) => log.filter(markOf)).length;
  const sent = runs.filter(({ state }) => SENT.includes(state)).length;
  if (lines > sent || sent > MAX_RUNS) fail(`has exceeded its limit of runs, with ${lines} lines`);
  const started = runs
    .filter(({ startedAt }) => startedAt)
    .sort((a, b) => a.startedAt!.localeCompare(b.startedAt!));
  if (started.some((run, index) => index > 0 && run.startedAt! < started[index - 1].endedAt!))
    fail('ran on two nodes at once');

  const { state } = await rig.api.call('get-playbook', { id });
  const mustStop = runs.some(({ state, reason }) => state === 'failed' || reason?.includes('limit'));
  if (mustStop !== (state === 'suspended')) fail(`is ${state}`);
}
