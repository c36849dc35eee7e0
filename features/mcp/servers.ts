import { z } from 'zod';
import { CREDENTIALS_TOPIC } from '../../core/access/credentials';
import { Refusal, requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import { publish } from '../../core/store/bus';
import { refuseDuplicate } from '../../core/store/conflicts';
import type { Db } from '../../core/store/db';
import { oldestFirst, type Page, type PageRequest, toPage } from '../../core/store/page';
import { assignments, type Sql, sql } from '../../core/store/sql';
import type { Context } from '../../engine/gate/operation';
import { publishSkills } from '../../engine/gate/stored-skills';
import { addressOf, connection, type McpConnection, secretsOf, serverIdentity } from './connection';
import { discoverTools, loadServer, redactorFor, syncServer } from './sync-server';
import { dropMarks, listTools, storeTools, toolView } from './tools';

const refuseTakenName = refuseDuplicate('name: another MCP server has this name');

/** Each server adds a line to every run's system prompt. */
const MAX_SERVERS = 50;

export const serverName = z
  .string()
  .regex(/^[a-z][a-z0-9-]{0,23}$/, 'must be up to 24 lower-case letters, digits and dashes, a letter first');

const fields = {
  description: z
    .string()
    .trim()
    .max(200)
    .regex(/^\P{Cc}+$/u, 'must be one line of text')
    .describe('Tells the model when to load its tools'),
  connection: connection.describe('Replaced as a whole, and never returned'),
  timeoutSeconds: z.int().min(1).max(3600).describe('How long it may take to answer'),
  enabled: z.boolean(),
};

export const serverChanges = z.object(fields).partial().extend({ name: serverName });

export const newServer = z.object({
  ...fields,
  name: serverName,
  timeoutSeconds: fields.timeoutSeconds.default(60),
  enabled: fields.enabled.default(true),
});

export const serverView = z.object({
  id,
  name: z.string(),
  description: z.string(),
  enabled: z.boolean(),
  timeoutSeconds: z.int(),
  transport: z.enum(['http', 'stdio']),
  address: z.string().describe("The URL's origin, or the command line"),
  toolCount: z.int(),
  readOnlyCount: z.int(),
  lostMarks: z.int(),
  lastError: z.string().nullable().describe('Why the latest connection failed, if it did'),
  checkedAt: timestamp,
});
type ServerView = z.output<typeof serverView>;

export const serverDetail = serverView.extend({ tools: z.array(toolView) });
type ServerDetail = z.output<typeof serverDetail>;

function selectServers(db: Db, condition: Sql): Promise<ServerView[]> {
  return db.all<ServerView>`
    select id, name, description, enabled, timeout_seconds, transport, address, last_error, checked_at, counts.*
    from mcp_servers, lateral (
      select count(*) as tool_count, count(*) filter (where read_only) as read_only_count,
        count(*) filter (where mark_lost) as lost_marks
      from mcp_tools where server_id = mcp_servers.id) counts
    where ${condition}`;
}

export async function listServers(db: Db, page: PageRequest): Promise<Page<ServerView>> {
  return toPage(await selectServers(db, sql`true ${oldestFirst(sql`id`, page)}`), page);
}

export async function getServer(db: Db, name: string): Promise<ServerDetail> {
  const server = requireFound((await selectServers(db, sql`name = ${name}`))[0], `The MCP server ${name}`);
  return { ...server, tools: await listTools(db, server.id) };
}

/** The server is saved only after it has answered. */
export async function createServer(
  context: Context,
  input: z.output<typeof newServer>,
): Promise<ServerDetail> {
  const { name, description, enabled, timeoutSeconds } = input;
  const tools = await discoverTools(context, input);
  const stored = await columnsOf(context, input.connection);
  return context.db.transaction(async (tx) => {
    await tx.serialize('mcp servers');
    if ((await tx.run`select from mcp_servers`) >= MAX_SERVERS)
      throw new Refusal('conflict', `There are already ${MAX_SERVERS} MCP servers, which is the limit`);
    const { id: serverId } = await tx.one<{ id: number }>`
      insert into mcp_servers (name, description, enabled, timeout_seconds, transport, address, connection, secret)
      values (${name}, ${description}, ${enabled}, ${timeoutSeconds}, ${stored.transport}, ${stored.address},
        ${stored.connection}, ${stored.secret})
      returning id`.catch(refuseTakenName);
    await storeTools(tx, serverId, tools);
    await announce(tx);
    return getServer(tx, name);
  });
}

export async function updateServer(
  context: Context,
  { connection: to, ...changes }: z.output<typeof serverChanges>,
): Promise<ServerDetail> {
  const before = await loadServer(context, changes.name, to);
  const timeoutSeconds = changes.timeoutSeconds ?? before.timeoutSeconds;
  const tools = to && (await discoverTools(context, { ...before, timeoutSeconds, connection: to }));
  const stored = to && (await columnsOf(context, to));
  return context.db.transaction(async (tx) => {
    const updated = await tx.run`
      update mcp_servers set ${assignments({ ...changes, ...stored })}, revision = revision + ${to ? 1 : 0}
      where id = ${before.id} and revision = ${before.revision}`;
    if (!updated) throw new Refusal('conflict', `Someone else has just changed ${before.name}`);
    if (tools) await storeTools(tx, before.id, tools);
    if (to && serverIdentity(to) !== serverIdentity(before.connection)) await dropMarks(tx, before.id);
    await announce(tx);
    return getServer(tx, before.name);
  });
}

export async function refreshServer(context: Context, name: string): Promise<ServerDetail> {
  await syncServer(context, await loadServer(context, name), async () => {});
  return getServer(context.db, name);
}

export async function deleteServer(tx: Db, name: string): Promise<void> {
  requireFound(
    await tx.first`delete from mcp_servers where name = ${name} returning id`,
    `The MCP server ${name}`,
  );
  await announce(tx);
}

async function columnsOf(context: Context, to: McpConnection): Promise<Record<string, unknown>> {
  return {
    transport: to.transport,
    address: await redactorFor(context, to)(addressOf(to)),
    connection: context.vault.seal(to),
    secret: context.vault.seal(secretsOf(to)),
    lastError: null,
    checkedAt: new Date(),
  };
}

async function announce(tx: Db): Promise<void> {
  await publishSkills(tx);
  await publish(tx, CREDENTIALS_TOPIC);
}
