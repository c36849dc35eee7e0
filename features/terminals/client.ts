import type { WebSocket } from 'ws';
import { Refusal } from '../../core/common/errors';
import { unlessAborted, withResolvers } from '../../core/common/waiting';
import { parseInput } from '../../engine/gate/checks';
import { type ClientMessage, clientMessage, type ServerMessage } from './protocol';

/** Output stops while the client has this much left to draw, so that Ctrl-C still acts at once. */
const WINDOW_BYTES = 256 * 1024;
const PING_MS = 30_000;
const MAX_MESSAGES_PER_PING = 300;

export interface TerminalListener {
  keys(keys: Buffer): void;
  message(message: Exclude<ClientMessage, { type: 'drawn' }>): void;
}

/** The user's connection to a terminal. Any error on it is passed to `close`. */
export class TerminalClient {
  /** Until a listener is set, input from the client is dropped. */
  listener: TerminalListener | undefined;
  private undrawn = 0;
  private progress = withResolvers<void>();
  private messages = 0;
  private isAlive = true;

  constructor(
    private readonly socket: WebSocket,
    close: (cause: unknown) => void,
  ) {
    const timer = setInterval(() => {
      if (!this.isAlive) close(new Refusal('unavailable', 'The browser stopped answering'));
      this.isAlive = false;
      this.messages = 0;
      socket.ping();
    }, PING_MS);
    socket.on('pong', () => {
      this.isAlive = true;
    });
    socket.on('error', (error) => close(new Refusal('invalid', error.message)));
    socket.on('close', () => {
      clearInterval(timer);
      close(new Refusal('unavailable', 'Closed by its user'));
    });
    socket.on('message', (data: Buffer, isBinary) => {
      try {
        if (isBinary) this.listener?.keys(data);
        else this.receive(parseMessage(data));
      } catch (error) {
        close(error);
      }
    });
  }

  tell(message: ServerMessage): void {
    this.socket.send(JSON.stringify(message));
  }

  /** Resolves when there is room for more. */
  async show(bytes: Buffer, signal: AbortSignal): Promise<void> {
    this.undrawn += bytes.length;
    // Wait until the bytes are sent, because a client could claim to have drawn output that it has not read.
    await unlessAborted(new Promise((resolve) => this.socket.send(bytes, resolve)), signal);
    while (this.undrawn > WINDOW_BYTES) await unlessAborted(this.progress.promise, signal);
  }

  end(reason: string): void {
    this.listener = undefined;
    this.tell({ type: 'closed', reason });
    this.socket.close(1000);
  }

  private receive(message: ClientMessage): void {
    if (message.type === 'drawn') {
      this.undrawn = Math.max(0, this.undrawn - message.bytes);
      this.progress.resolve();
      this.progress = withResolvers();
    } else if (++this.messages > MAX_MESSAGES_PER_PING) {
      throw new Refusal(
        'too-large',
        `The client sent over ${MAX_MESSAGES_PER_PING} messages in ${PING_MS / 1000} s`,
      );
    } else {
      this.listener?.message(message);
    }
  }
}

function parseMessage(data: Buffer): ClientMessage {
  try {
    return parseInput(clientMessage, JSON.parse(data.toString()));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal('invalid', 'A text frame must be JSON. Keys go in binary frames.');
  }
}
