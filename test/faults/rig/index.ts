import { randomBytes } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../../../embedded/ports';
import { ADMIN_PASSWORD } from '../../support/api';
import { Dice } from '../dice';
import { Journal } from '../journal';
import { Moments } from '../moments';
import { logIn } from './client';
import { COMMAND_TIMEOUT_SECONDS, type Device, startDevice } from './devices';
import type { Disk } from './disk';
import { startModel } from './model';
import { Roles } from './roles';
import { SECRETS } from './secrets';
import { startServers } from './servers';
import { startWebhook } from './webhook';

const DEVICES_OF_EACH_PLATFORM = 3;
/** The fewest nodes that a write goes to in waves. */
const HOSTS_IN_RACK = 40;

export type Rig = Awaited<ReturnType<typeof assemble>>;

interface Site {
  folder: string;
  /** For the servers' files. Without it they are in `folder`, and the disk cannot be filled. */
  disk?: Disk;
  seed: number;
}

/** Lends `work` a whole installation in `folder`. No process of it outlives the work, or `interrupted`. */
export async function withRig<Result>(
  { interrupted, ...site }: Site & { interrupted?: AbortSignal },
  work: (rig: Rig) => Promise<Result>,
) {
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  interrupted?.addEventListener('abort', () => ending.abort(interrupted.reason));
  const stops: (() => Promise<void>)[] = [];
  try {
    return await work(await assemble(site, ending.signal, (stop) => stops.push(stop)));
  } finally {
    ending.abort();
    await Promise.allSettled(stops.map((stop) => stop()));
  }
}

async function assemble(
  { folder, disk, seed }: Site,
  signal: AbortSignal,
  defer: (stop: () => Promise<void>) => void,
) {
  const shared = { dice: new Dice(String(seed)), journal: new Journal(), moments: new Moments(), signal };
  const servers = await startServers(disk?.folder ?? folder, defer);
  const model = await startModel(shared);
  defer(model.close);
  const webhook = await startWebhook();
  defer(webhook.close);

  const port = await freePort();
  const env = {
    ...servers.env,
    NOCTURNE_PORT: String(port),
    NOCTURNE_CONFIG: join(folder, 'nocturne.conf'),
    NOCTURNE_SECRET_KEY: randomBytes(32).toString('hex'),
    NOCTURNE_ADMIN_PASSWORD: ADMIN_PASSWORD,
    NOCTURNE_LOG_LEVEL: 'debug',
    NOCTURNE_TEST_CHECK_REPLIES: '1',
  };
  writeFileSync(env.NOCTURNE_CONFIG, model.configFor('chat'));
  const roles = new Roles(folder, env, shared.journal, signal);
  await Promise.all([roles.start('api'), roles.start('worker')]);

  const api = await logIn(`http://127.0.0.1:${port}`, shared);
  await api.call('set-secret', { name: 'word', value: SECRETS.inPlans });
  await api.call('change-setting', { name: 'Notifications.MaxPerMinute', value: 600 });
  await api.call('change-setting', { name: 'SSH.CommandTimeout', value: COMMAND_TIMEOUT_SECONDS });
  await api.call('create-channel', { name: 'on-call', destination: { kind: 'webhook', url: webhook.url } });

  const devices: Device[] = [];
  const addDevice = async (description: Parameters<typeof startDevice>[0]) =>
    add(await startDevice(description, shared));
  async function add(device: Device) {
    defer(device.close);
    devices.push(device);
    await api.call('create-object', device.node);
    return device;
  }
  for (const platform of ['linux', 'ios'] as const) {
    for (let number = 1; number <= DEVICES_OF_EACH_PLATFORM; number++)
      await addDevice({ name: `${platform}-${number}`, platform });
  }
  const sharedDevices = [...devices];
  const rack: Device[] = [];
  while (rack.length < HOSTS_IN_RACK)
    rack.push(await addDevice({ name: `rack-${rack.length + 1}`, platform: 'linux', exposedOneIn: 10 }));
  return {
    ...shared,
    disk,
    servers,
    roles,
    model,
    webhook,
    api,
    devices,
    sharedDevices,
    rack,
    addDevice,
    add,
  };
}
