import { once } from 'node:events';
import type { LabScript } from '../lab/model';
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

  await report('Second start until ready', 3, () => restart('SIGINT'));

  await report('Ready after kill -9 until a cut model call is made again', 3, async () => {
    let calls = 0;
    script = ({ signal }) => (++calls > 1 ? { text: 'Done.' } : once(signal, 'abort').then(() => ({})));
    const task = await startTask(client);
    await until(() => calls === 1);
    await restart('SIGKILL');
    const began = performance.now();
    await until(() => calls > 1);
    const took = performance.now() - began;
    await completionOf(client, task);
    return took;
  });
}
