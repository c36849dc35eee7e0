import { EventEmitter } from 'node:events';
import type { Db } from './db';
import { DbSession } from './session';

/** Tells every process, when the transaction commits, that the rows behind `topic` changed. */
export async function publish(db: Db, topic: string): Promise<void> {
  await db.prepared.defer`select pg_notify('nocturne', ${topic})`;
}

/**
 * Receives what any process publishes. A topic (`settings`, `run:12`) carries no data: listeners read the
 * rows again. Every listener is also called after a reconnect, so a missed notification does no harm.
 */
export class Bus {
  private readonly topics = new EventEmitter().setMaxListeners(0);
  private readonly session: DbSession;

  private constructor(url: string) {
    this.session = new DbSession(url, async (client) => {
      client.on('notification', ({ payload }) => this.topics.emit(`topic ${payload}`));
      await client.query('listen nocturne');
      for (const topic of this.topics.eventNames()) this.topics.emit(topic);
    });
  }

  static async open(url: string): Promise<Bus> {
    const bus = new Bus(url);
    await bus.session.connected();
    return bus;
  }

  /** Returns the function that unsubscribes. */
  subscribe(topic: string, listener: () => void): () => void {
    this.topics.on(`topic ${topic}`, listener);
    return () => this.topics.off(`topic ${topic}`, listener);
  }

  /**
   * Yields at once, then after each change, until `signal` aborts. Changes between two yields count as one.
   */
  async *changes(topic: string, signal: AbortSignal): AsyncGenerator<void> {
    let notify = (): void => {};
    const listener = (): void => notify();
    const unsubscribe = this.subscribe(topic, listener);
    signal.addEventListener('abort', listener);
    try {
      while (!signal.aborted) {
        const changed = new Promise<void>((resolve) => {
          notify = resolve;
        });
        yield;
        await changed;
      }
    } finally {
      unsubscribe();
      signal.removeEventListener('abort', listener);
    }
  }

  /** Caches what `load` returns until one of `topics` is published. */
  cached<Value>(topics: string[], load: () => Promise<Value>): () => Promise<Value> {
    let value: Promise<Value> | undefined;
    const forget = (): void => {
      value = undefined;
    };
    for (const topic of topics) this.subscribe(topic, forget);
    return () => {
      if (!value) {
        value = load();
        value.catch(forget);
      }
      return value;
    };
  }

  close(): Promise<void> {
    return this.session.close();
  }
}
