import type { Db } from '../../core/store/db';
import { type Sql, sql } from '../../core/store/sql';
import { stopChanges } from './changes';

interface Sealed {
  /** Each column is written as `table.column`. */
  columns: string[];
  /** One sentence for each thing that is lost, saying what to do about it. */
  losses: Sql;
  drop: Sql;
}

/**
 * Everything that the secret key encrypts. A row that holds more than its secret is kept, with the secret emptied. A
 * test fails if a `bytea` column is neither listed here nor known to be a hash.
 */
export const SEALED: Sealed[] = [
  {
    columns: ['credentials.secret'],
    losses: sql`
      select case when owner_id is null then format('Enter the credential "%s" again (user %s).', credentials.name, username)
        else format('Enter the SSH login of %s again (user %s).', objects.name, username) end
      from credentials left join objects on objects.id = owner_id where secret <> ''`,
    drop: sql`update credentials set secret = '', updated_at = now()`,
  },
  {
    columns: ['snmp_logins.secret'],
    losses: sql`
      select format('Enter the SNMP login of %s again. Its other settings were %s.', name, settings)
      from snmp_logins join objects on id = object_id`,
    drop: sql`delete from snmp_logins`,
  },
  {
    columns: ['trap_credentials.secret'],
    losses: sql`
      select format('Enter the trap credential "%s" again. Its other settings were %s.', name, settings) from trap_credentials`,
    drop: sql`delete from trap_credentials`,
  },
  {
    columns: ['secrets.secret'],
    losses: sql`select format('Enter the secret "%s" again, and say who may use it.', name) from secrets`,
    drop: sql`delete from secrets`,
  },
  {
    columns: ['node_secrets.secret'],
    losses: sql`select 'The secrets of saved device configurations are lost.' from node_secrets limit 1`,
    drop: sql`delete from node_secrets`,
  },
  {
    columns: ['change_files.secrets'],
    losses: sql`select 'A change that edits files must read them again.' from change_files limit 1`,
    drop: sql`delete from change_files`,
  },
  {
    columns: ['channels.destination'],
    losses: sql`
      select format('Enter the destination of the channel "%s" again, and enable it.', name) from channels where destination <> ''`,
    drop: sql`
      with dropped as (update deliveries set state = 'dropped', error = 'The secret key was reset' where state = 'queued')
      update channels set destination = '', enabled = false`,
  },
  {
    columns: ['sources.secret'],
    losses: sql`select format('Enter the login of the source "%s" again.', name) from sources where secret is not null`,
    drop: sql`update sources set secret = null, login = null`,
  },
  {
    columns: ['mcp_servers.connection', 'mcp_servers.secret'],
    losses: sql`
      select format('Enter the connection of the MCP server "%s" again (%s), enable it, and mark its read-only tools.', name, address)
      from mcp_servers where connection <> ''`,
    // The next connection may lead to another server, whose tools nobody has checked.
    drop: sql`
      with unmarked as (update mcp_tools set read_only = false, mark_lost = true where read_only)
      update mcp_servers set connection = '', secret = '', enabled = false`,
  },
  {
    columns: ['providers.secret'],
    losses: sql`select format('Enter the key of the model provider "%s" again.', name) from providers where secret is not null`,
    // The provider keeps its slots, so that their requests do not go to another provider.
    drop: sql`update providers set secret = null`,
  },
  {
    columns: ['slack_app.tokens'],
    losses: sql`select format('Enter the two Slack tokens for %s again.', team) from slack_app where tokens <> ''`,
    drop: sql`update slack_app set tokens = ''`,
  },
  {
    columns: ['sign_on_provider.client_secret'],
    losses: sql`
      select 'Enter the client secret for single sign-on again.' from sign_on_provider where client_secret is not null`,
    drop: sql`update sign_on_provider set client_secret = null`,
  },
  {
    columns: ['identities.refresh_token'],
    losses: sql`
      select 'People who use single sign-on must log in again, or their tokens and work will stop.'
      from identities where refresh_token is not null limit 1`,
    drop: sql`update identities set refresh_token = null`,
  },
  {
    columns: ['config_backups.content'],
    losses: sql`
      select format('Saved device configurations are lost: %s. Collect new ones.', count(*))
      from config_backups having count(*) > 0`,
    drop: sql`delete from config_backups`,
  },
  {
    columns: ['snapshots.content'],
    losses: sql`
      select 'The next snapshot of each node cannot show what changed before it.' from snapshots where content is not null limit 1`,
    drop: sql`delete from snapshots`,
  },
  {
    columns: ['change_nodes.snapshots', 'change_nodes.diffs'],
    losses: sql`
      select format('Changes that lose their stored differences: %s. One that is under way stops, so check its nodes.',
        count(distinct change_id))
      from change_nodes where snapshots is not null or diffs is not null having count(*) > 0`,
    drop: sql`update change_nodes set snapshots = null, diffs = null`,
  },
  {
    columns: ['file_versions.sealed'],
    losses: sql`select 'A file that was read earlier must be read again before it is written.' from file_versions limit 1`,
    drop: sql`delete from file_versions`,
  },
  {
    columns: ['remembered_replies.reply'],
    losses: sql`
      select 'A request that is repeated with an earlier Idempotency-Key is carried out again.' from remembered_replies limit 1`,
    drop: sql`delete from remembered_replies`,
  },
  // This comes last, because the triggers on the tables above copy what they drop to here.
  {
    columns: ['retired_secrets.secret'],
    losses: sql`select 'Passwords that were replaced earlier are no longer hidden in output.' from retired_secrets limit 1`,
    drop: sql`delete from retired_secrets`,
  },
];

/** Lists what would be lost without the secret key. */
export async function listSealed(db: Db): Promise<string[]> {
  const losses: string[][] = [];
  for (const sealed of SEALED) losses.push((await db.column<string>`${sealed.losses}`).sort());
  return losses.flat();
}

/** Drops all that the key sealed, so that the next start can take a new key. Returns what was lost. */
export function dropSealed(db: Db): Promise<string[]> {
  return db.transaction(async (tx) => {
    const losses = await listSealed(tx);
    // Without its snapshots, a change could neither check nor undo what it sends.
    await stopChanges(tx, 'The secret key was reset while this change was under way.');
    for (const { drop } of SEALED) await tx.run`${drop}`;
    await tx.run`delete from installation where name = 'key-check'`;
    return losses;
  });
}
