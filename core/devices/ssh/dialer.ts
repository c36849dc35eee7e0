import { connect as connectTcp } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Vault } from '../../access/vault';
import type { Db } from '../../store/db';
import type { Leases } from '../../store/leases';
import { findHostKey, pinHostKey, requireHostKey } from '../host-keys';
import { guardLogin } from '../login-guard';
import { identityOf, type Route } from '../routes';
import { unlessAborted } from '../waiting';
import { Connection } from './connection';
import { cachedSecrets, type Secrets } from './secrets';

interface SharedJumpHost {
  connection: Promise<Connection>;
  users: number;
  unwanted: AbortController;
}

/** Logs in to nodes. All the nodes behind a jump host share one connection to it. */
export class Dialer {
  private readonly jumpHosts = new Map<string, SharedJumpHost>();
  private readonly secretsOf: (route: Route) => Promise<Secrets>;

  constructor(private readonly store: { db: Db; leases: Leases; vault: Vault }) {
    this.secretsOf = cachedSecrets(store.db, store.vault);
  }

  /** `finish` is the rest of the login, such as enable, and is under the same guard against lockouts. */
  async dial<Opened extends { close(): Promise<void> }>(
    route: Route,
    signal: AbortSignal,
    finish: (connection: Connection, secrets: Secrets) => Promise<Opened>,
  ): Promise<Opened> {
    const { db } = this.store;
    const secrets = await this.secretsOf(route);
    return guardLogin(this.store, { route, account: secrets.account, stage: 'login' }, async (awaitTurn) => {
      const pinned = await findHostKey(db, route);
      const connection = await this.connect(route, signal);
      try {
        const hostKey = await connection.handshake(pinned?.type, signal);
        requireHostKey(route, pinned ?? (await pinHostKey(db, route, hostKey)), hostKey);
        await awaitTurn(signal);
        await connection.logIn(secrets, signal);
        return await finish(connection, secrets);
      } catch (error) {
        void connection.close();
        throw error;
      }
    });
  }

  private async connect(route: Route, signal: AbortSignal): Promise<Connection> {
    signal.throwIfAborted();
    if (route.jumpHost) return new Connection(route, await this.tunnel(route.jumpHost, route, signal));
    return new Connection(route, connectTcp({ host: route.address, port: route.port, noDelay: true }));
  }

  private async tunnel(jumpHost: Route, target: Route, signal: AbortSignal): Promise<Duplex> {
    const shared = this.jumpHosts.get(identityOf(jumpHost)) ?? this.share(jumpHost);
    shared.users++;
    const leave = (): void => {
      if (--shared.users === 0) shared.unwanted.abort();
    };
    try {
      const connection = await unlessAborted(shared.connection, signal);
      const channel = await connection.tunnelTo(target, signal);
      return channel.once('close', leave);
    } catch (error) {
      leave();
      throw error;
    }
  }

  private share(route: Route): SharedJumpHost {
    const identity = identityOf(route);
    const unwanted = new AbortController();
    const connection = this.dial(route, unwanted.signal, async (opened) => opened);
    const shared = { connection, users: 0, unwanted };
    this.jumpHosts.set(identity, shared);

    unwanted.signal.addEventListener('abort', () => {
      this.jumpHosts.delete(identity);
      connection.then((opened) => opened.close()).catch(() => {});
    });
    const drop = (): void => unwanted.abort();
    connection.then(({ lost }) => (lost.aborted ? drop() : lost.addEventListener('abort', drop)), drop);
    return shared;
  }
}
