import { setTimeout as sleep } from 'node:timers/promises';
import { Client, type QueryResultRow } from 'pg';
import { messageOf } from '../common/errors';
import { logger } from '../common/log';
import { withTimeout } from '../common/waiting';
import { outage } from './outage';
import { writeTogether } from './transaction';

const log = logger('db');
const PING_MS = 3000;
/**
 * Together with `PING_MS`, this is below `FROZEN_AFTER_MS`, so a disconnected process notices before it loses
 * its locks.
 */
const ANSWER_WITHIN_MS = 12_000;
const RECONNECT_WAIT_MS = 5000;

/** A process that is silent for this long is taken to be frozen or cut off, and loses its locks. */
export const FROZEN_AFTER_MS = 20_000;

/**
 * One long-lived connection, for what Postgres ties to a session: LISTEN and advisory locks.
 * It reconnects by itself. Postgres ends it when the pings stop, so a frozen process frees its locks.
 */
export class DbSession {
  private readonly closing = new AbortController();
  private ready: Promise<Client>;

  constructor(
    private readonly url: string,
    private readonly onConnect: (client: Client) => Promise<void>,
    private readonly onDisconnect: () => void = () => {},
  ) {
    this.ready = this.connect();
    this.ready.catch(() => {});
  }

  async connected(): Promise<void> {
    await this.ready;
  }

  /** Waits for a short reconnect. If that times out, nothing was sent. */
  async query<Row extends QueryResultRow>(text: string, values: unknown[] = []): Promise<Row[]> {
    const client = await withTimeout(RECONNECT_WAIT_MS, this.ready);
    if (!client) throw outage('There is no connection to the database');
    writeTogether(client);
    return (await client.query<Row>(text, values)).rows;
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.ready.then(
      (client) => client.end(),
      () => {},
    );
  }

  private async connect(): Promise<Client> {
    for (;;) {
      const client = new Client({
        connectionString: this.url,
        connectionTimeoutMillis: 10_000,
        pipeline: true,
      });
      client.on('error', (error) => log.warn({ reason: error.message }, 'lost a session'));
      try {
        await client.connect();
        await client.query(`set idle_session_timeout = ${FROZEN_AFTER_MS}`);
        await this.onConnect(client);
        this.keepAlive(client);
        return client;
      } catch (error) {
        log.warn({ reason: messageOf(error) }, 'cannot open a session; trying again');
        await client.end().catch(() => {});
        await sleep(1000, undefined, { signal: this.closing.signal });
      }
    }
  }

  private keepAlive(client: Client): void {
    const ping = setInterval(async () => {
      const answer = await withTimeout(ANSWER_WITHIN_MS, client.query('')).catch(() => undefined);
      if (!answer) client.connection.stream.destroy();
    }, PING_MS).unref();
    client.once('end', () => {
      clearInterval(ping);
      if (this.closing.signal.aborted) return;
      this.ready = this.connect();
      this.ready.catch(() => {});
      this.onDisconnect();
    });
  }
}
