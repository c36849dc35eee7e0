import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { type Algorithms, Server, type ServerConfig } from 'ssh2';
import { serveSession, serveTunnel } from './channels';
import type { LabDevice } from './device';
import { type Fault, type FaultChooser, Faults } from './faults';
import { joinWrites } from './joined-writes';
import { type Account, authenticate, type LoginAttempt } from './logins';

export type { LabDevice } from './device';

export interface LabSshOptions extends Account {
  /** A free one when absent. */
  port?: number;
  /** Private keys. When absent, one that lasts as long as this process. */
  hostKeys?: ServerConfig['hostKeys'];
  algorithms?: Algorithms;
  /** The software version that the server announces, such as `Cisco-1.25`. */
  ident?: string;
  faultFor?: FaultChooser;
  /** Costs less CPU time, which matters when one thread plays hundreds of devices. */
  joinsWrites?: boolean;
}

export interface LabSsh {
  port: number;
  /** Every command that arrived. At a terminal, that is every line that was typed. */
  commands: string[];
  /** Those of them that took effect. */
  executed: string[];
  logins: LoginAttempt[];
  /** Live: change the password here to rotate it. */
  account: Account;
  /** Set it to refuse every login. */
  refuseLogins: boolean;
  readonly openConnections: number;
  /** Returns the function that lifts the fault. */
  inject(fault: Fault): () => void;
  dropConnections(): void;
  close(): Promise<void>;
}

export function generateKey(): string {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'prime256v1' });
  return privateKey.export({ type: 'sec1', format: 'pem' }).toString();
}

const DEFAULT_HOST_KEY = generateKey();

/** Serves a simulated device over real SSH, on 127.0.0.1. */
export async function startLabSsh(device: LabDevice, options: LabSshOptions): Promise<LabSsh> {
  const {
    port = 0,
    hostKeys = [DEFAULT_HOST_KEY],
    algorithms,
    ident,
    faultFor,
    joinsWrites,
    ...account
  } = options;
  const faults = new Faults(faultFor);
  const sockets = new Map<number | undefined, Socket>();

  const ssh = new Server({ hostKeys, algorithms, ident }, (client, { port: clientPort }) => {
    const socket = sockets.get(clientPort);
    // Ending, not destroying, lets what was already written arrive.
    const drop = (): void => void socket?.end();
    client.on('error', drop);
    client.on('authentication', (context) => {
      const { methods, prompts } = account;
      void authenticate(context, lab.refuseLogins ? { username: '', methods, prompts } : account, lab.logins);
    });
    client.on('session', (accept) => serveSession(accept(), { device, faults, drop }));
    client.on('tcpip', serveTunnel);
  });
  const listener = createServer({ noDelay: true }, (socket) => {
    const { remotePort } = socket;
    sockets.set(remotePort, socket);
    socket.on('close', () => sockets.delete(remotePort));
    if (joinsWrites) joinWrites(socket);
    ssh.injectSocket(socket);
  });
  await once(listener.listen(port, '127.0.0.1'), 'listening');

  const lab: LabSsh = {
    port: (listener.address() as AddressInfo).port,
    commands: faults.commands,
    executed: faults.executed,
    logins: [],
    account,
    refuseLogins: false,
    get openConnections() {
      return sockets.size;
    },
    inject: (fault) => faults.inject(fault),
    dropConnections: () => {
      for (const socket of sockets.values()) socket.destroy();
    },
    close: async () => {
      lab.dropConnections();
      await new Promise((resolve) => listener.close(resolve));
    },
  };
  return lab;
}
