import {
  type Client,
  DatabaseError,
  type Pool,
  type PoolClient,
  type QueryArrayConfig,
  type QueryArrayResult,
} from 'pg';
import { noteOutage } from './outage';

/**
 * The error for a prepared statement whose table another process has migrated. Only a new connection clears
 * it.
 */
const STALE_STATEMENT = '0A000';

/** Makes the statements that are sent in this turn of the event loop share one write to the socket. */
export function writeTogether({ connection: { stream } }: Pick<Client, 'connection'>): void {
  stream.cork();
  process.nextTick(() => stream.uncork());
}

/** One transaction on a pipelined connection: a statement is sent without waiting for those before it. */
export class Transaction {
  private failure: unknown;

  private constructor(private readonly client: PoolClient) {}

  static async run<Result>(pool: Pool, work: (transaction: Transaction) => Promise<Result>): Promise<Result> {
    const client = await pool.connect().catch(noteOutage);
    const transaction = new Transaction(client);
    try {
      transaction.defer({ text: 'begin', rowMode: 'array' });
      const result = await work(transaction);
      const { command } = await transaction.query({ text: 'commit', rowMode: 'array' });
      // Postgres answers the commit of a failed transaction with ROLLBACK, not with an error.
      if (command !== 'COMMIT') throw new Error('A statement failed, so its transaction was rolled back');
      client.release();
      return result;
    } catch (thrown) {
      const error = transaction.failure ?? thrown;
      await client.query('rollback').then(
        () => client.release(error instanceof DatabaseError && error.code === STALE_STATEMENT),
        (broken: Error) => client.release(broken),
      );
      throw error;
    }
  }

  query(statement: QueryArrayConfig): Promise<QueryArrayResult> {
    writeTogether(this.client);
    return this.client.query(statement).catch(noteOutage);
  }

  /** If the statement fails, so does all that follows it, and the transaction throws its error. */
  defer(statement: QueryArrayConfig): void {
    this.query(statement).catch((error: unknown) => {
      this.failure ??= error;
    });
  }
}
