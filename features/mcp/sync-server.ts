import type { Tool } from '@modelcontextprotocol/client';
import { Refusal, requireFound } from '../../core/common/errors';
import { createRedactor } from '../../core/redact';
import type { Context } from '../../engine/gate/operation';
import { catalogueOf, type Listed } from './catalogue';
import type { McpEndpoint, McpSession } from './client';
import { type McpConnection, secretsOf } from './connection';
import { storeTools } from './tools';

/** The limit on connections to one server, across all processes. Over stdio, each connection is a process. */
const MAX_SESSIONS = 4;

export interface McpServerRecord extends McpEndpoint {
  id: number;
  revision: number;
}

/** `replacement` stands in for a connection that `nocturne reset-key` has dropped. */
export async function loadServer(
  { db, vault }: Context,
  name: string,
  replacement?: McpConnection,
): Promise<McpServerRecord> {
  const row = await db.first<Omit<McpServerRecord, 'connection'> & { sealed: Buffer }>`
    select id, name, revision, timeout_seconds, connection as sealed from mcp_servers where name = ${name}`;
  const { sealed, ...server } = requireFound(row, `The MCP server ${name}`);
  return {
    ...server,
    connection: sealed.length === 0 && replacement ? replacement : vault.open<McpConnection>(sealed),
  };
}

/** The redactor also knows the secrets of a connection that is not saved yet. */
export function redactorFor(
  { vault, redact }: Context,
  to: McpConnection,
): (text: string) => Promise<string> {
  const own = createRedactor({ key: vault.derive('placeholders'), secrets: secretsOf(to) });
  return (text) => redact(own.redact(text));
}

async function inSession<Result>(
  context: Context,
  server: McpEndpoint,
  work: (session: McpSession, redact: (text: string) => Promise<string>) => Promise<Result>,
): Promise<Result> {
  const { McpSession } = await import('./client.js');
  const redact = redactorFor(context, server.connection);
  return context.leases.hold(`mcp ${server.name}`, MAX_SESSIONS, context.signal, async () => {
    const session = new McpSession(server);
    try {
      return await work(session, redact);
    } catch (error) {
      throw error instanceof Refusal ? new Refusal(error.kind, await redact(error.message)) : error;
    } finally {
      await session.close();
    }
  });
}

/** The tools of a server that is about to be saved. */
export function discoverTools(context: Context, server: McpEndpoint): Promise<Listed[]> {
  return inSession(context, server, async (session, redact) =>
    catalogueOf(server.name, await session.open(context.signal), redact),
  );
}

/** Connects, stores the server's health and its tools as they are now, and then does `work`. */
export function syncServer<Result>(
  context: Context,
  server: McpServerRecord,
  work: (session: McpSession, tools: Tool[]) => Promise<Result>,
): Promise<Result> {
  const record = (error: string | null, listed?: Listed[]): Promise<void> =>
    context.db.transaction(async (tx) => {
      const current = await tx.run`
        update mcp_servers set last_error = ${error}, checked_at = now()
        where id = ${server.id} and revision = ${server.revision}`;
      if (current && listed) await storeTools(tx, server.id, listed);
    });

  return inSession(context, server, async (session, redact) => {
    let tools: Tool[];
    try {
      tools = await session.open(context.signal);
      await record(null, await catalogueOf(server.name, tools, redact));
    } catch (error) {
      if (error instanceof Refusal && !context.signal.aborted) await record(await redact(error.message));
      throw error;
    }
    return work(session, tools);
  });
}
