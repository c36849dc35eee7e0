import { randomBytes } from 'node:crypto';
import type { Actor } from '../../core/access/actor';
import { Vault } from '../../core/access/vault';
import { Devices, type RunOptions } from '../../core/devices';
import { createObject, updateObject } from '../../core/estate/edit-objects';
import { Bus } from '../../core/store/bus';
import { Leases } from '../../core/store/leases';
import { createLinuxHost } from '../../lab/linux';
import { type LabDevice, type LabSshOptions, startLabSsh } from '../../lab/ssh';
import { openDatabase } from '../support/database';

export const signal = new AbortController().signal;

/** A database, a worker's `Devices`, and ways to add nodes. All are closed after the file's tests. */
export function useEstate() {
  const vault = new Vault(randomBytes(32));
  const actor: Actor = {
    id: 1,
    name: 'admin',
    rights: ['administer'],
    grants: { read: [], control: [], modify: [] },
  };
  const closers: (() => Promise<unknown>)[] = [];
  let database: Awaited<ReturnType<typeof openDatabase>>;
  let worker: Awaited<ReturnType<typeof startWorker>>;
  let count = 0;

  async function startWorker() {
    const store = {
      db: database.db,
      vault,
      leases: new Leases(database.url),
      bus: await Bus.open(database.url),
    };
    const devices = new Devices(store);
    closers.push(
      () => store.leases.close(),
      () => store.bus.close(),
      () => devices.close(),
    );
    return { ...store, devices };
  }

  async function addNode(ssh: object, fields: object = {}) {
    const node = {
      class: 'node',
      name: `node${++count}`,
      address: '127.0.0.1',
      platform: 'linux',
      ssh,
      ...fields,
    };
    return (await createObject({ db: database.db, vault, actor }, node as any)).id;
  }

  /** A lab server with an account of its own, and a node that points at it. */
  async function addLabNode(
    options: Partial<LabSshOptions> & {
      device?: LabDevice;
      ssh?: object;
      fields?: object;
      inherit?: boolean;
    } = {},
  ) {
    const { device = createLinuxHost('web1'), ssh, fields, inherit, ...server } = options;
    const login = {
      username: server.username ?? `ops${++count}`,
      password: server.password ?? 'right horse',
    };
    const lab = await startLabSsh(device, { ...server, ...login });
    closers.unshift(() => lab.close());
    return { lab, login, id: await addNode({ port: lab.port, ...(!inherit && login), ...ssh }, fields) };
  }

  beforeAll(async () => {
    database = await openDatabase();
    worker = await startWorker();
  });

  afterAll(async () => {
    for (const close of closers.reverse()) await close();
    await database.close();
  });

  return {
    addNode,
    addLabNode,
    startWorker,
    context: () => ({ ...worker, actor, signal, redact: async (text: string) => text }),
    update: (id: number, changes: object) => updateObject({ db: database.db, vault, actor }, id, changes),
    run: (id: number, command: string, options: Partial<RunOptions> = {}) =>
      worker.devices.run(id, command, { ...options, signal: options.signal ?? signal }),
    check: (id: number) => worker.devices.check(id, signal),
  };
}
