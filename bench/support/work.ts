import type { ApiClient } from '../../cli/client';
import type { ReplyOf } from '../../client';
import { type LabSsh, startLabSsh } from '../../lab/ssh';
import { atEnd } from './clean-up';
import { until } from './figures';

export const DEVICE_LOGIN = { username: 'ops', password: 'for this benchmark only' };

type Task = ReplyOf<'get-task'>;

export function startTask(client: ApiClient): Promise<{ id: number }> {
  return client.call('create-task', { prompt: 'Go.' });
}

export function completionOf(client: ApiClient, { id }: { id: number }): Promise<Task> {
  return until(async () => {
    const task = await client.call('get-task', { id });
    if (task.state === 'failed') throw new Error(`Task ${id} failed: ${task.explanation}`);
    return task.state === 'completed' && task;
  }, 250);
}

export async function runTask(client: ApiClient): Promise<Task> {
  return completionOf(client, await startTask(client));
}

/** Adds the Linux node `host`, which answers each command at once. */
export async function addHost(
  client: ApiClient,
  answer: (command: string) => string = () => '',
): Promise<LabSsh> {
  const host = await startLabSsh(
    { attach: () => {}, exec: (command) => ({ stdout: answer(command), stderr: '', exitCode: 0 }) },
    DEVICE_LOGIN,
  );
  atEnd(host.close);
  const node = { class: 'node', name: 'host', address: '127.0.0.1', platform: 'linux' } as const;
  await client.call('create-object', { ...node, ssh: { ...DEVICE_LOGIN, port: host.port } });
  return host;
}

export function onHost(command: string): { name: string; arguments: { node: string; command: string } } {
  return { name: 'execute-ssh-command', arguments: { node: 'host', command } };
}

/** Milliseconds from sending a message in a new chat to its first token at the client. */
export async function timeFirstToken(client: ApiClient): Promise<number> {
  const chat = await client.call('create-chat');
  const began = performance.now();
  const { runId } = await client.call('send-message', { id: chat.id, message: 'Hi' });
  let firstToken = 0;
  for await (const { event, data } of client.events('follow-run', { id: runId })) {
    if (event === 'text' || (event === 'step' && data.kind === 'reply'))
      firstToken ||= performance.now() - began;
  }
  return firstToken;
}

/** Milliseconds from approving to the command reaching the device. */
export async function timeApproval(client: ApiClient, host: LabSsh, approvalId: number): Promise<number> {
  const [before, began] = [host.commands.length, performance.now()];
  await client.call('approve-call', { id: approvalId });
  await until(() => host.commands.length > before, 1);
  return performance.now() - began;
}
