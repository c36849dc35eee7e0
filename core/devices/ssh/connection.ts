import { setMaxListeners } from 'node:events';
import type { Duplex } from 'node:stream';
import { type AuthHandlerMiddleware, Client, type ClientChannel, type PseudoTtyOptions } from 'ssh2';
import { messageOf, Refusal } from '../../common/errors';
import { unlessAborted, withTimeout } from '../../common/waiting';
import { DeviceUnreachable } from '../errors';
import { type SshRoute, sshServerKey } from '../routes';
import { algorithmsFor } from './algorithms';
import { Authentication } from './authentication';
import type { Secrets } from './secrets';

/** The terminal to ask for. It is wide, so that devices wrap neither the echo nor the output. */
const PTY = { term: 'vt100', cols: 511, rows: 1000 } as const;

const HANDSHAKE_MS = 20_000;
/** Long enough for a device to give up on its first TACACS server. */
const LOGIN_MS = 45_000;
const CHANNEL_MS = 20_000;
const GOODBYE_MS = 1000;
const KEEPALIVE = { keepaliveInterval: 10_000, keepaliveCountMax: 3 };
/** The reason codes of RFC 4254 for a channel that is not opened. */
const OPEN_FAILURE = { prohibited: 1, unknownType: 3, resourceShortage: 4 };

/** A name with several addresses fails with an AggregateError, whose own message is empty. */
function causeOf(error: Error): string {
  return messageOf(error instanceof AggregateError ? error.errors[0] : error);
}

/** Uses the reason code, because servers often send no text with it. */
function explainTunnelFailure(jumpHost: SshRoute, target: SshRoute, error: Error): Error {
  const reason: unknown = Reflect.get(error, 'reason');
  const subject = `The jump host ${jumpHost.name}`;
  const destination = `${target.name} at ${target.address} port ${target.port}`;
  if (reason === OPEN_FAILURE.prohibited || reason === OPEN_FAILURE.unknownType) {
    return new Refusal(
      'unavailable',
      `${subject} forbids forwarding to ${destination}. Allow TCP forwarding for ${jumpHost.credential.username} there. ` +
        "With OpenSSH, check AllowTcpForwarding, DisableForwarding, PermitOpen and the key's options in authorized_keys.",
    );
  }
  const said = error.message.replace('(SSH) Channel open failure:', '').trim();
  const meant =
    reason === OPEN_FAILURE.resourceShortage ? 'it has too many connections' : 'the connection failed';
  return new DeviceUnreachable(`${subject} cannot reach ${destination}: ${said || meant}`);
}

/** One SSH connection, taken through its steps: `handshake`, then `logIn`, then channels. */
export class SshConnection {
  readonly client = new Client();
  private readonly ending = new AbortController();
  /** Aborts, with the cause, when the connection ends for any reason. */
  readonly lost = this.ending.signal;
  private readonly socketClosed: Promise<void>;
  /** Receives ssh2's request for the next step of authentication. */
  private onAuthStep: AuthHandlerMiddleware = () => {};
  private startLogin = (): void => {};
  private onHangUp = (): void => {};

  /** `socket` is a TCP socket, or a channel through the route's jump host. */
  constructor(
    private readonly route: SshRoute,
    private readonly socket: Duplex,
  ) {
    // Every tunnel through a jump host adds a listener.
    setMaxListeners(0, this.lost);
    this.socketClosed = new Promise((resolve) => socket.once('close', resolve));
    const hangUp = (cause: string): void => {
      this.onHangUp();
      this.end(this.explain(cause));
    };
    this.client.on('error', (error) => hangUp(causeOf(error)));
    socket.on('error', (error) => hangUp(causeOf(error)));
    this.client.on('end', () => hangUp('it closed the connection'));
    this.client.on('close', () => hangUp('it closed the connection'));
  }

  /** Returns the host key, which the server has proved to hold. Nothing about the user is sent yet. */
  handshake(pinnedKeyType: string | undefined, signal: AbortSignal): Promise<Buffer> {
    return this.step('the handshake', HANDSHAKE_MS, signal, (resolve) => {
      let hostKey: Buffer;
      this.onAuthStep = (...firstStep) => {
        this.startLogin = () => this.onAuthStep(...firstStep);
        resolve(hostKey);
      };
      this.client.connect({
        sock: this.socket,
        username: this.route.credential.username,
        algorithms: algorithmsFor(this.route.legacyAlgorithms, pinnedKeyType),
        readyTimeout: 0,
        ...KEEPALIVE,
        hostVerifier: (key: Buffer): boolean => {
          hostKey ??= Buffer.from(key);
          return key.equals(hostKey);
        },
        authHandler: (...step: Parameters<AuthHandlerMiddleware>) => void this.onAuthStep(...step),
      });
    });
  }

  async logIn(secrets: Secrets, signal: AbortSignal): Promise<void> {
    const authentication = new Authentication(this.route, secrets, (refusal) => this.end(refusal));
    await this.step<void>('the login', LOGIN_MS, signal, (resolve) => {
      this.onHangUp = () => authentication.hungUp();
      this.onAuthStep = (offered, partlyAccepted, proceed) => {
        const method = authentication.next(offered, partlyAccepted);
        if (method) proceed(method);
      };
      this.client.once('change password', () => authentication.refuse('the password has expired'));
      this.client.once('ready', () => {
        this.onHangUp = () => {};
        resolve();
      });
      this.startLogin();
    });
  }

  shell(signal: AbortSignal, pty: PseudoTtyOptions = PTY): Promise<ClientChannel> {
    return this.step('the request for a terminal', CHANNEL_MS, signal, (resolve, reject) => {
      this.client.shell(pty, (error, channel) => {
        if (error) reject(this.explain(error.message));
        else resolve(channel);
      });
    });
  }

  tunnelTo(target: SshRoute, signal: AbortSignal): Promise<ClientChannel> {
    return this.step(`the request to reach ${target.name}`, CHANNEL_MS, signal, (resolve, reject) => {
      this.client.forwardOut('127.0.0.1', 0, target.address, target.port, (error, channel) => {
        if (!error) return resolve(channel);
        reject(explainTunnelFailure(this.route, target, error));
      });
    });
  }

  /** Sends a disconnect message first, so that the device frees its terminal line at once. */
  async close(): Promise<void> {
    this.end(this.explain('the connection was closed'));
    await withTimeout(GOODBYE_MS, this.socketClosed);
    // A tunnel reports that it has closed only once it has been read to its end.
    this.socket.resume().destroy();
  }

  private end(cause: Error): void {
    if (this.lost.aborted) return;
    this.ending.abort(cause);
    this.client.end();
  }

  private async step<Result>(
    what: string,
    timeoutMs: number,
    signal: AbortSignal,
    start: (resolve: (result: Result) => void, reject: (error: Error) => void) => void,
  ): Promise<Result> {
    signal.throwIfAborted();
    this.lost.throwIfAborted();
    let timer: NodeJS.Timeout | undefined;
    const done = new Promise<Result>((resolve, reject) => {
      timer = setTimeout(
        () => reject(this.explain(`no answer to ${what} in ${timeoutMs / 1000} s`)),
        timeoutMs,
      );
      start(resolve, reject);
    });
    return unlessAborted(done, signal, this.lost).finally(() => clearTimeout(timer));
  }

  private explain(cause: string): Error {
    const { name, legacyAlgorithms } = this.route;
    const mismatch = /no matching .*/i.exec(cause)?.[0];
    if (!mismatch)
      return new DeviceUnreachable(`Cannot reach ${name} at ${sshServerKey(this.route)}: ${cause}`);
    const remedy = legacyAlgorithms
      ? 'ssh.legacyAlgorithms is already set, so the device must be given a newer one.'
      : 'For older equipment, set ssh.legacyAlgorithms on this node.';
    return new Refusal('unavailable', `The SSH handshake with ${name} failed: ${mismatch}. ${remedy}`);
  }
}
