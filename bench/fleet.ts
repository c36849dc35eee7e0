import { join } from 'node:path';
import type { ApiClient } from '../cli/client';
import type { InputOf } from '../client';
import { CONCURRENT_READS } from '../features/ssh/fleet';
import { createNetworkDevice } from '../lab/network';
import { generateKey, type LabDevice, type LabSsh, startLabSsh } from '../lab/ssh';
import { pythonWithAsyncSsh } from './baselines/install';
import { startBaseline } from './baselines/process';
import {
  atEnd,
  compare,
  DEVICE_LOGIN,
  type InstantModel,
  type InstantReply,
  inTurns,
  runTask,
  startInstantModel,
  startSubject,
} from './support';

const DEVICES = 200;
const CALLS_A_REPLY = 50;
const COMMANDS = ['uptime', 'df -h /', 'ip -brief address'];
const HOST_KEY = generateKey();
const WRONG_NTP_SERVER = '192.0.2.99';

type Calls = NonNullable<InstantReply['calls']>;

/** A container of nodes named `<name>-0` onwards, which share its login. */
async function addSite(
  client: ApiClient,
  name: string,
  platform: InputOf<'create-object'>['platform'],
  deviceFor: (hostname: string) => LabDevice,
): Promise<LabSsh[]> {
  const { id: parentId } = await client.call('create-object', {
    class: 'container',
    name,
    ssh: DEVICE_LOGIN,
  });
  const servers: LabSsh[] = [];
  while (servers.length < DEVICES) {
    const hostname = `${name}-${servers.length}`;
    const server = await startLabSsh(deviceFor(hostname), { ...DEVICE_LOGIN, hostKeys: [HOST_KEY] });
    atEnd(server.close);
    servers.push(server);
    const node = { class: 'node', name: hostname, parentId, address: '127.0.0.1', platform } as const;
    await client.call('create-object', { ...node, ssh: { port: server.port } });
  }
  return servers;
}

/** Runs a task whose model gives these replies, and returns each of its requests with the time that it came. */
async function converse(
  client: ApiClient,
  model: InstantModel,
  replies: Calls[],
): Promise<{ at: number; body: Buffer }[]> {
  const requests: { at: number; body: Buffer }[] = [];
  model.script = (body) => {
    const calls = replies[requests.push({ at: performance.now(), body }) - 1];
    return calls ? { calls } : { text: 'Done.' };
  };
  await runTask(client);
  return requests;
}

function fleetCall(container: string, commands: string[]): Calls {
  return [{ name: 'execute-fleet-command', arguments: { container, commands } }];
}

async function compareTimes(client: ApiClient, model: InstantModel): Promise<void> {
  const asyncSsh = startBaseline<object, number>(
    [await pythonWithAsyncSsh(), join(__dirname, 'baselines/fleet.py')],
    {},
  );
  const host: LabDevice = {
    attach: () => {},
    exec: (command) => ({ stdout: `The answer to ${command}\n`.repeat(8), stderr: '', exitCode: 0 }),
  };
  let sites = 0;
  let servers: LabSsh[] = [];

  const survey = async (): Promise<number> => {
    const [asked, answered] = await converse(client, model, [fleetCall(`site${sites}`, COMMANDS)]);
    if (!asked || !answered?.body.includes(`${DEVICES} succeeded`))
      throw new Error('Not every device answered');
    return answered.at - asked.at;
  };
  const { first, again, baseline } = await inTurns(7, {
    async first() {
      await Promise.all(servers.map((server) => server.close()));
      servers = await addSite(client, `site${++sites}`, 'linux', () => host);
      for (const server of servers) server.inject({ kind: 'slow', delayMs: 20, times: Infinity });
      return survey();
    },
    again: survey,
    baseline: () =>
      asyncSsh({
        ...DEVICE_LOGIN,
        hostKey: HOST_KEY,
        commands: COMMANDS,
        concurrency: CONCURRENT_READS,
        ports: servers.map(({ port }) => port),
      }),
  });
  compare('3 commands on 200 devices, first time, against asyncssh', {
    ours: first,
    baseline,
    unit: 'ms',
    target: 1,
  });
  compare('The same again, against asyncssh connecting again', {
    ours: again,
    baseline,
    unit: 'ms',
    target: 2.5,
  });
}

function accessSwitch(hostname: string): LabDevice {
  const device = createNetworkDevice('ios', {
    hostname,
    ntpServer: hostname.endsWith('-77') ? WRONG_NTP_SERVER : undefined,
  });
  for (let port = 5; port <= 48; port++) {
    device.state.running.interfaces[`GigabitEthernet0/${port}`] = { up: true, description: `desk ${port}` };
  }
  return device;
}

async function compareTokens(client: ApiClient, model: InstantModel): Promise<void> {
  await client.call('change-setting', { name: 'AI.MaxRunTokens', value: 1e9 });
  await addSite(client, 'campus', 'ios', accessSwitch);
  // Only the first and last requests count, as if a model could make all 200 calls in one reply.
  const tokensFor = async (replies: Calls[]): Promise<number> => {
    const requests = await converse(client, model, replies);
    const [first, last] = [requests[0]?.body, requests.at(-1)?.body];
    if (!first || !last?.includes(WRONG_NTP_SERVER)) throw new Error('The model was not shown the answer');
    return Math.round((first.length + last.length) / 4);
  };
  const oneByOne = Array.from({ length: DEVICES / CALLS_A_REPLY }, (_, reply) =>
    Array.from({ length: CALLS_A_REPLY }, (_, call) => ({
      name: 'execute-ssh-command',
      arguments: { node: `campus-${reply * CALLS_A_REPLY + call}`, command: 'show running-config' },
    })),
  );
  compare('Sent to find the wrong NTP server, against a call a device', {
    ours: await tokensFor([fleetCall('campus', ['show running-config | include ^ntp'])]),
    baseline: await tokensFor(oneByOne),
    unit: 'tokens',
    target: 20,
  });
}

export async function run(): Promise<void> {
  const model = await startInstantModel();
  const { client } = await startSubject(model);
  await compareTimes(client, model);
  await compareTokens(client, model);
}
