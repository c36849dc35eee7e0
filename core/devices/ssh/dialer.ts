import { connect as connectTcp } from 'node:net';
import type { Duplex } from 'node:stream';
import { unlessAborted } from '../../common/waiting';
import { EnableFailed, LoginRefused } from '../errors';
import { findHostKey, pinHostKey, requireHostKey } from '../host-keys';
import { LockoutGuard, type LoginVerdict, requireCooldownOver } from '../lockout-guard';
import { routeIdentity, type SshRoute } from '../routes';
import type { Store } from '../store';
import { SshConnection } from './connection';
import { cachedSecrets, type Secrets } from './secrets';

interface SharedJumpHost {
  connection: Promise<SshConnection>;
  users: number;
  unwanted: AbortController;
}

function verdictOnLogin(error: unknown): LoginVerdict {
  if (error instanceof LoginRefused) return 'refused';
  return error instanceof EnableFailed ? 'accepted' : 'unknown';
}

/** Logs in to nodes. All the nodes behind a jump host share one connection to it. */
export class Dialer {
  private readonly jumpHosts = new Map<string, SharedJumpHost>();
  private readonly secretsOf: (route: SshRoute) => Promise<Secrets>;

  constructor(private readonly store: Store) {
    this.secretsOf = cachedSecrets(store.db, store.vault);
  }

  /** `finish` is the rest of the login, where a console may ask for the password again, so it is guarded too. */
  async dial<Opened>(
    route: SshRoute,
    signal: AbortSignal,
    finish: (connection: SshConnection, secrets: Secrets) => Promise<Opened>,
  ): Promise<Opened> {
    const { db } = this.store;
    const secrets = await this.secretsOf(route);
    const { account, enablePassword } = secrets;
    const guard = await LockoutGuard.begin(this.store, { route, account, stage: 'login' });
    if (enablePassword !== undefined)
      await requireCooldownOver(this.store, { route, account, stage: 'enable' });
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

  private async connect(route: SshRoute, signal: AbortSignal): Promise<SshConnection> {
    signal.throwIfAborted();
    if (route.jumpHost) return new SshConnection(route, await this.tunnel(route.jumpHost, route, signal));
    return new SshConnection(route, connectTcp({ host: route.address, port: route.port, noDelay: true }));
  }

  private async tunnel(jumpHost: SshRoute, target: SshRoute, signal: AbortSignal): Promise<Duplex> {
    const shared = this.jumpHosts.get(routeIdentity(jumpHost)) ?? this.share(jumpHost);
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

  private share(route: SshRoute): SharedJumpHost {
    const identity = routeIdentity(route);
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
