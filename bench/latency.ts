import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from '../cli/client';
import type { LabScript } from '../lab/model';
import type { LabSsh } from '../lab/ssh';
import {
  addHost,
  completionOf,
  onHost,
  report,
  startSubject,
  startTask,
  timeApproval,
  timeFirstToken,
  until,
} from './support';

async function timePlaybook(client: ApiClient, host: LabSsh): Promise<void> {
  const check = { command: 'uptime', expect: 'succeeds' } as const;
  const { id, approvalId } = await client.call('create-playbook', {
    title: 'Fix',
    trigger: { alarm: 'is down' },
    nodes: ['host'],
    preChecks: [check],
    commands: ['touch /tmp/x'],
    postChecks: [check],
    maxRunsPerDay: 100,
    cooldownSeconds: 0,
  });
  await client.call('approve-call', { id: Number(approvalId) });
  await until(async () => (await client.call('get-playbook', { id })).state === 'active');

  const send = (alert: object): Promise<Response> =>
    client.request('/v1/intake/generic', {
      method: 'POST',
      headers: { 'Content-Type': 'application/json' },
      body: JSON.stringify({ key: 'down', ...alert }),
    });
  /** Milliseconds from sending the alert until the device has received this many commands. */
  const timeCommands = async (count: number): Promise<number> => {
    const [before, began] = [host.commands.length, performance.now()];
    await send({ host: 'host', severity: 'critical', message: 'It is down' });
    await until(() => host.commands.length >= before + count, 1);
    const took = performance.now() - began;
    await until(async () => (await client.list('list-playbook-runs', { id }))[0]?.state === 'fixed');
    await send({ status: 'resolved' });
    // Alarms that follow each other closely are taken together, as in a storm.
    await sleep(1000);
    return took;
  };
  await report("Alert to a playbook's pre-check reaching the device", 11, () => timeCommands(1));
  await report("Alert to a playbook's write reaching the device", 11, () => timeCommands(2));
}

export async function run(): Promise<void> {
  let script: LabScript = () => ({ text: 'Hello.' });
  const { client, restart } = await startSubject((request) => script(request));
  const host = await addHost(client);

  await report('Chat: message to first token at the client', 41, () => timeFirstToken(client));

  await report('Approval to the command reaching the device', 11, async () => {
    script = ({ messages }) =>
      messages.length > 1 ? { text: 'Done.' } : { calls: [onHost('touch /tmp/x')] };
    const task = await startTask(client);
    const { id } = await until(async () => (await client.list('list-approvals', { state: 'pending' }))[0]);
    const took = await timeApproval(client, host, id);
    await completionOf(client, task);
    return took;
  });

  await timePlaybook(client, host);

  await report('Second start until ready', 3, () => restart('SIGINT'));
}
