import { connect as connectTcp } from 'node:net';
import type { Duplex } from 'node:stream';
import { unlessAborted } from '../../common/waiting';
import { EnableFailed, LoginRefused } from '../errors';
import { findHostKey, pinHostKey, requireHostKey } from '../host-keys';
import { LockoutGuard, requireRested, type Verdict } from '../lockout-guard';
import { identityOf, type Route } from '../routes';
import type { Store } from '../store';
import { Connection } from './connection';
import { cachedSecrets, type Secrets } from './secrets';

interface SharedJumpHost {
  connection: Promise<Connection>;
  users: number;
  unwanted: AbortController;
}

function verdictOnLogin(error: unknown): Verdict {
  if (error instanceof LoginRefused) return 'refused';
  return error instanceof EnableFailed ? 'accepted' : 'unknown';
}

/** Logs in to nodes. All the nodes behind a jump host share one connection to it. */
export class Dialer {
  private readonly jumpHosts = new Map<string, SharedJumpHost>();
  private readonly secretsOf: (route: Route) => Promise<Secrets>;

  constructor(private readonly store: Store) {
    this.secretsOf = cachedSecrets(store.db, store.vault);
  }

  /** `finish` is the rest of the login, where a console may ask for the password again, so it is guarded too. */
  async dial<Opened>(
    route: Route,
    signal: AbortSignal,
    finish: (connection: Connection, secrets: Secrets) => Promise<Opened>,
  ): Promise<Opened> {
    const { db } = this.store;
    const secrets = await this.secretsOf(route);
    const { account, enablePassword } = secrets;
    const guard = await LockoutGuard.begin(this.store, { route, account, stage: 'login' });
    if (enablePassword !== undefined) await requireRested(this.store, { route, account, stage: 'enable' });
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
      await Promise.all([connection.close(), guard.end(verdictOnLogin(error))]);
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
