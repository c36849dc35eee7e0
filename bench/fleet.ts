import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { ApiClient } from '../cli/client';
import { CONCURRENT_READS } from '../features/ssh/fleet';
import { createNetworkDevice } from '../lab/network';
import type { LabDevice, LabSsh } from '../lab/ssh';
import { fromPyPI } from './baselines/cache';
import { startBaseline } from './baselines/process';
import {
  compare,
  DEVICE_LOGIN,
  type InstantModel,
  type InstantReply,
  inTurns,
  runTask,
  scratchFolder,
  startInstantModel,
  startSubject,
} from './support';
import { addSite, HOST_KEY } from './support/sites';

const DEVICES = 200;
const CALLS_A_REPLY = 50;
const COMMANDS = ['uptime', 'df -h /', 'ip -brief address'];
const BASELINES = [
  'asyncssh==2.26.0',
  'nornir==3.6.0',
  'nornir-netmiko==1.0.1',
  'netmiko==4.8.0',
  'ansible-core==2.19.15',
];
const WRONG_NTP_SERVER = '192.0.2.99';

type Calls = NonNullable<InstantReply['calls']>;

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

/** A Linux host. It also has a prompt, because netmiko works only at a terminal. */
function linuxHost(hostname: string): LabDevice {
  const answer = (command: string): string => `The answer to ${command}\n`.repeat(8);
  const prompt = `ops@${hostname}:~$ `;
  return {
    exec: (command) => ({ stdout: answer(command), stderr: '', exitCode: 0 }),
    attach(terminal) {
      terminal.write(prompt);
      createInterface(terminal).on('line', (line) => {
        if (line === 'exit') terminal.end();
        else terminal.write(`${line}\n${line && answer(line)}${prompt}`.replaceAll('\n', '\r\n'));
      });
    },
  };
}

export async function compareTimes(client: ApiClient, model: InstantModel): Promise<void> {
  const bin = await fromPyPI('fleet', BASELINES);
  const python = startBaseline<object, number>([join(bin, 'python'), join(__dirname, 'baselines/fleet.py')], {
    PATH: `${bin}:${process.env.PATH}`,
    HOME: scratchFolder(),
    LANG: 'C.UTF-8',
  });
  let sites = 0;
  let servers: LabSsh[] = [];

  const survey = async (): Promise<number> => {
    const [asked, answered] = await converse(client, model, [fleetCall(`site${sites}`, COMMANDS)]);
    if (!asked || !answered?.body.includes(`${DEVICES} succeeded`))
      throw new Error('Not every device answered');
    return answered.at - asked.at;
  };
  const surveyWith = (tool: string): Promise<number> =>
    python({
      ...DEVICE_LOGIN,
      tool,
      hostKey: HOST_KEY,
      commands: COMMANDS,
      concurrency: CONCURRENT_READS,
      ports: servers.map(({ port }) => port),
    });
  const { first, again, asyncSsh } = await inTurns(7, {
    async first() {
      await Promise.all(servers.map((server) => server.close()));
      servers = await addSite(
        client,
        { name: `site${++sites}`, size: DEVICES, platform: 'linux' },
        linuxHost,
      );
      for (const server of servers) server.inject({ kind: 'slow', delayMs: 20, times: Infinity });
      return survey();
    },
    again: survey,
    asyncSsh: () => surveyWith('asyncssh'),
  });
  const row = (name: string, ours: number, baseline: number, target: number): void =>
    compare(name, { ours, baseline, unit: 'ms', target });
  row('3 commands on 200 devices, first time, against asyncssh', first, asyncSsh, 1.2);
  row('The same again, against asyncssh connecting again', again, asyncSsh, 3);
  const { nornir } = await inTurns(3, { nornir: () => surveyWith('nornir') });
  row('The first time, against Nornir with netmiko', first, nornir, 5);
  row('The first time, against Ansible', first, await surveyWith('ansible'), 5);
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
  await addSite(client, { name: 'campus', size: DEVICES, platform: 'ios' }, accessSwitch);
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
  // Otherwise the background job would log in to some of the devices first, and compete with the baselines.
  await client.call('change-setting', { name: 'Snapshots.IntervalHours', value: 0 });
  await compareTimes(client, model);
  await compareTokens(client, model);
}
