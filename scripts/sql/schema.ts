import { Client, type Connection, type FieldDef } from 'pg';

export interface Column {
  name: string;
  /** As Postgres writes it, such as `timestamp with time zone` or `text[]`. */
  type: string;
  /**
   * The column of a table that it is read from, if that allows null. It is left out if a constraint ties it to
   * another column, as in "a node has an address", because then it depends on the rows that are selected.
   */
  nullableSource?: { table: string; column: string };
}

/** Asks Postgres what a statement returns, without running it. */
export class Schema {
  private constructor(private readonly client: Client) {}

  /** `setup` makes the temporary tables that some statements use. */
  static async open(url: string, setup: string): Promise<Schema> {
    const client = new Client({ connectionString: url });
    await client.connect();
    await client.query(`begin; ${setup}; savepoint ready`);
    return new Schema(client);
  }

  /** Throws the error of Postgres if the statement is not valid. */
  async describe(text: string): Promise<Column[]> {
    const fields = await this.fieldsOf(text).catch(async (error: unknown) => {
      await this.client.query('rollback to ready');
      throw error;
    });
    const { rows } = await this.client.query<Column>(
      `select name, format_type("dataTypeID", null) as type, (
        select json_build_object('table', relname, 'column', attname) from pg_attribute join pg_class on pg_class.oid = attrelid
        where (attrelid, attnum) = ("tableID", "columnID") and relkind in ('r', 'p') and not attnotnull
          and not exists (
            select from pg_constraint
            where conrelid = attrelid and contype = 'c' and attnum = any(conkey) and cardinality(conkey) > 1)
      ) as "nullableSource"
      from json_to_recordset($1) as field(name text, "dataTypeID" oid, "tableID" oid, "columnID" integer)`,
      [JSON.stringify(fields)],
    );
    return rows;
  }

  close(): Promise<void> {
    return this.client.end();
  }

  /** The driver has no call for this, so it is given a query object that sends Parse and Describe, but no Execute. */
  private fieldsOf(text: string): Promise<FieldDef[]> {
    return new Promise((resolve, reject) => {
      let fields: FieldDef[] = [];
      this.client.query({
        submit(connection: Connection) {
          connection.parse({ name: '', text, types: [] }, true);
          connection.describe({ type: 'S', name: '' }, true);
          connection.sync();
        },
        handleRowDescription(description: { fields: FieldDef[] }) {
          fields = description.fields;
        },
        handleError: reject,
        handleReadyForQuery: () => resolve(fields),
      });
    });
  }
}
