import {
  type ClientBase,
  DatabaseError,
  Pool,
  type QueryArrayConfig,
  type QueryArrayResult,
  TypeOverrides,
  types,
} from 'pg';
import { logger } from '../common/log';
import { noteOutage } from './outage';
import { compileSql, Sql } from './sql';
import { Transaction } from './transaction';

const log = logger('db');

type Query = [parts: TemplateStringsArray, ...values: unknown[]];

const statementNames = new Map<string, string>();

function nameOf(text: string): string {
  const name = statementNames.get(text) ?? `s${statementNames.size}`;
  statementNames.set(text, name);
  return name;
}

/** Runs SQL written as a tagged template. Rows come back with camelCase keys. */
export class Db {
  protected constructor(
    private readonly connection: Pool | Transaction,
    private readonly prepares = false,
  ) {}

  /**
   * Plans a statement once per connection. Use it for frequent statements with fixed text that find their
   * rows by key. Do not use it for searches, which need a plan for their own values.
   */
  get prepared(): Db {
    return new Db(this.connection, true);
  }

  async all<Row>(...query: Query): Promise<Row[]> {
    const { rows, fields } = await this.send(query);
    const keys = fields.map(({ name }) => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase()));
    return rows.map((row) => Object.fromEntries(keys.map((key, index) => [key, row[index]])) as Row);
  }

  async first<Row>(...query: Query): Promise<Row | undefined> {
    return (await this.all<Row>(...query))[0];
  }

  /** For a statement that always yields a row. */
  async one<Row>(...query: Query): Promise<Row> {
    const row = await this.first<Row>(...query);
    if (row === undefined) throw new Error(`No row from: ${query[0].join('?')}`);
    return row;
  }

  /** The first column of every row. */
  async column<Value>(...query: Query): Promise<Value[]> {
    return (await this.send(query)).rows.map(([value]) => value as Value);
  }

  /** Returns how many rows the statement touched. */
  async run(...query: Query): Promise<number> {
    return (await this.send(query)).rowCount ?? 0;
  }

  /**
   * For a statement whose result is not needed. In a transaction it is sent with the next statement, to save
   * a round trip.
   */
  async defer(...query: Query): Promise<void> {
    if (this.connection instanceof Transaction) this.connection.defer(this.statementOf(query));
    else await this.send(query);
  }

  /**
   * Runs DDL, which takes no parameters and may be several statements. The text is neither escaped nor seen by
   * `npm run check:sql`, so it must hold nothing that comes from outside.
   */
  async runScript(text: string): Promise<void> {
    await this.connection.query({ text, rowMode: 'array' }).catch(noteOutage);
  }

  /** Inside a transaction this joins it, so a function can ask for one without knowing its caller. */
  async transaction<Result>(work: (tx: Db) => Promise<Result>): Promise<Result> {
    if (!(this.connection instanceof Pool)) return work(this);
    for (let attempt = 1; ; attempt++) {
      try {
        return await Transaction.run(this.connection, (transaction) => work(new Db(transaction)));
      } catch (error) {
        // Postgres resolves a deadlock by rolling one transaction back, which can then be retried.
        if (!(error instanceof DatabaseError && error.code === '40P01') || attempt === 3) throw error;
      }
    }
  }

  /**
   * Takes a lock on `key` until the transaction ends, so that transactions with the same key run one at a
   * time.
   */
  async serialize(key: string): Promise<void> {
    await this.prepared.run`select pg_advisory_xact_lock(hashtextextended(${key}, 0))`;
  }

  private send(query: Query): Promise<QueryArrayResult<unknown[]>> {
    return this.connection.query(this.statementOf(query)).catch(noteOutage);
  }

  private statementOf([parts, ...interpolated]: Query): QueryArrayConfig {
    const { text, values } = compileSql(new Sql(parts, interpolated));
    return { text, values, name: this.prepares ? nameOf(text) : undefined, rowMode: 'array' };
  }
}

/** The connection pool of a process. */
export class Database extends Db {
  private constructor(
    private readonly pool: Pool,
    readonly url: string,
  ) {
    super(pool);
  }

  /** With `maxIdleMs`, Postgres rolls back a transaction that is idle for that long. */
  static open(url: string, maxIdleMs?: number, onConnect?: (client: ClientBase) => Promise<void>): Database {
    // Ids and counts stay far below 2^53.
    const parsers = new TypeOverrides();
    parsers.setTypeParser(types.builtins.INT8, Number);
    const pool = new Pool({
      connectionString: url,
      types: parsers,
      max: 16,
      pipeline: true,
      // Access checks make queries look expensive to the planner, and JIT would take longer than running
      // them.
      options: '-c jit=off',
      connectionTimeoutMillis: 30_000,
      onConnect,
      idle_in_transaction_session_timeout: maxIdleMs,
    });
    // A broken connection fails its next query. Without a listener, its error event would crash the process.
    pool.on('connect', (client) => client.on('error', () => {}));
    pool.on('error', (error) => log.warn({ reason: error.message }, 'an idle connection broke'));
    return new Database(pool, url);
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}
