import { connect as connectTcp } from 'node:net';
import type { Duplex } from 'node:stream';
import { LoginRefused } from '../errors';
import { findHostKey, pinHostKey, requireHostKey } from '../host-keys';
import { LockoutGuard } from '../lockout-guard';
import { identityOf, type Route } from '../routes';
import type { Store } from '../store';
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

  constructor(private readonly store: Store) {
    this.secretsOf = cachedSecrets(store.db, store.vault);
  }

  /** `finish` is the rest of the login, such as enable, and is under the same guard against lockouts. */
  async dial<Opened>(
    route: Route,
    signal: AbortSignal,
    finish: (connection: Connection, secrets: Secrets) => Promise<Opened>,
  ): Promise<Opened> {
    const { db } = this.store;
    const secrets = await this.secretsOf(route);
    const guard = await LockoutGuard.begin(this.store, { route, account: secrets.account, stage: 'login' });
    const pinned = await findHostKey(db, route);
    const connection = await this.connect(route, signal);
    try {
      const hostKey = await connection.handshake(pinned?.type, signal);
      requireHostKey(route, pinned ?? (await pinHostKey(db, route, hostKey)), hostKey);
      await guard.awaitTurn(signal);
      await connection.logIn(secrets, signal);
      const opened = await finish(connection, secrets);
      await guard.end('accepted');
      return opened;
    } catch (error) {
      await Promise.all([
        connection.close(),
        guard.end(error instanceof LoginRefused ? 'refused' : 'unknown'),
      ]);
      throw error;
    }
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
