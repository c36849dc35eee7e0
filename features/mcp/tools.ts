import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import { publishSkills } from '../../engine/gate/stored-skills';
import type { Listed } from './catalogue';

export const toolView = z.object({
  id,
  name: z.string(),
  functionName: z.string().describe('The name that models and scripts use for the tool'),
  description: z.string(),
  parameters: z.record(z.string(), z.unknown()),
  hints: z.array(z.string()).describe('Hints from the server about the tool. Nocturne does not act on them'),
  problem: z.string().nullable().describe('Why it is not offered'),
  digest: z.string(),
  readOnly: z.boolean().describe('An admin has let it run with no approval'),
  markLost: z.boolean().describe('The read-only mark was removed because the tool or its server changed'),
});
export type ToolView = z.output<typeof toolView>;

export const toolMark = z.object({
  toolId: id,
  readOnly: z.boolean(),
  digest: z
    .string()
    .max(64)
    .describe('The digest of the tool that you reviewed, so that a later version is not marked'),
});

export function listTools(db: Db, serverId: number): Promise<ToolView[]> {
  return db.all<ToolView>`
    select id, name, function_name, description, parameters, hints, problem, digest, read_only, mark_lost
    from mcp_tools where server_id = ${serverId} order by name`;
}

/** Replaces a server's tools with those that it lists now. A tool that has changed loses its read-only mark. */
export async function storeTools(tx: Db, serverId: number, tools: Listed[]): Promise<void> {
  await tx.serialize(`mcp tools ${serverId}`);
  const removed = await tx.run`
    delete from mcp_tools where server_id = ${serverId} and name <> all(${tools.map(({ name }) => name)})`;
  const changed = await tx.run`
    insert into mcp_tools (server_id, name, function_name, description, parameters, hints, problem, digest)
    select ${serverId}, listed.* from json_to_recordset(${json(tools)}) as listed(
      name text, "functionName" text, description text, parameters json, hints text[], problem text, digest text)
    where not exists (select from mcp_tools where server_id = ${serverId} and digest = listed.digest)
    on conflict (server_id, name) do update set description = excluded.description, parameters = excluded.parameters,
      hints = excluded.hints, problem = excluded.problem, digest = excluded.digest,
      read_only = false, mark_lost = mcp_tools.read_only or mcp_tools.mark_lost`;
  if (removed + changed > 0) await publishSkills(tx);
}

export async function dropMarks(tx: Db, serverId: number): Promise<void> {
  await tx.run`update mcp_tools set read_only = false, mark_lost = true where server_id = ${serverId} and read_only`;
}

export async function markTool(
  tx: Db,
  serverId: number,
  { toolId, readOnly, digest }: z.output<typeof toolMark>,
): Promise<void> {
  const tool = await tx.first<Pick<ToolView, 'name' | 'digest'>>`
    select name, digest from mcp_tools where id = ${toolId} and server_id = ${serverId} for update`;
  const current = requireFound(tool, `Tool ${toolId}`);
  if (readOnly && current.digest !== digest)
    throw new Refusal('conflict', `digest: ${current.name} has changed since you saw it. Look at it again`);
  await tx.run`update mcp_tools set read_only = ${readOnly}, mark_lost = false where id = ${toolId}`;
}
