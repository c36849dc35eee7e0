import { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import { id } from '../../core/common/schemas';
import { type EstateNode, findObject, objectRef } from '../../core/estate/objects';
import { PLATFORMS } from '../../core/platforms';
import type { Db } from '../../core/store/db';
import { oldestFirst, type Page, type PageRequest, toPage } from '../../core/store/page';
import { json, type Sql, sql } from '../../core/store/sql';
import type { Context } from '../../engine/gate/operation';
import { requireNoSecret, scriptInput } from './library';
import { checkTemplate, parameter } from './templates';

export const hostCommandName = z
  .string()
  .regex(/^[a-z0-9][a-z0-9_.-]{0,63}$/, 'Up to 64 lower-case letters, digits, dots, dashes and underscores');

const definition = z.object({
  name: hostCommandName,
  description: z.string().trim().min(1).max(500).describe('Tells a model when to use it'),
  platforms: z
    .array(z.enum(PLATFORMS))
    .max(PLATFORMS.length)
    .default([])
    .describe('Every platform when empty'),
  under: objectRef.optional().describe('The container or node that it is for; every node when left out'),
  template: z.string().trim().min(1).max(4000).describe('The command, with {{name}} for each parameter'),
  parameters: z.array(parameter).max(20).default([]),
});

export const hostCommandInput = definition.extend({ replace: scriptInput.shape.replace });

export const hostCommand = definition.extend({
  id,
  under: id.nullable(),
  underName: z.string().nullable(),
});
export type HostCommand = z.output<typeof hostCommand>;

function selectCommands(db: Db, condition: Sql): Promise<HostCommand[]> {
  return db.all<HostCommand>`
    select id, name, description, platforms, under_id as under, template, parameters,
      (select name from objects where objects.id = under_id) as under_name
    from host_commands where ${condition}`;
}

function offeredOn({ platform, path }: EstateNode): Sql {
  return sql`(platforms = '{}' or ${platform} = any(platforms)) and (under_id is null or under_id = any(${path}))`;
}

/** Lists all host commands, or those that apply to one node. */
export async function listHostCommands(
  db: Db,
  page: PageRequest,
  node?: EstateNode,
): Promise<Page<HostCommand>> {
  const condition = node ? offeredOn(node) : sql`true`;
  return toPage(await selectCommands(db, sql`${condition} ${oldestFirst(sql`id`, page)}`), page);
}

export async function findHostCommand(db: Db, node: EstateNode, name: string): Promise<HostCommand> {
  const [command] = await selectCommands(db, sql`name = ${name} and ${offeredOn(node)}`);
  return requireFound(command, `The tool ${name} on ${node.name}`);
}

/** Replaces a command of the same name. */
export async function saveHostCommand(
  context: Context,
  input: z.output<typeof hostCommandInput>,
): Promise<{ id: number }> {
  const { db, actor, redact } = context;
  const template = input.template.replaceAll('\r\n', '\n');
  checkTemplate({ ...input, template });
  await requireNoSecret(context, 'template', template);
  await requireNoSecret(context, 'parameters', JSON.stringify(input.parameters));
  const under = input.under === undefined ? undefined : await findObject(db, actor, input.under);
  if (under?.class === 'interface') throw new Refusal('invalid', 'under: It must be a container or a node');
  const saved = await db.first<{ id: number }>`
    insert into host_commands (name, description, platforms, under_id, template, parameters)
    values (${input.name}, ${await redact(input.description)}, ${input.platforms}, ${under?.id}, ${template}, ${json(input.parameters)})
    on conflict (name) do update set description = excluded.description, platforms = excluded.platforms,
      under_id = excluded.under_id, template = excluded.template, parameters = excluded.parameters
    where ${input.replace} returning id`;
  if (!saved) throw new Refusal('conflict', `name: There is already a host command named ${input.name}`);
  return saved;
}

export async function deleteHostCommand(db: Db, name: string): Promise<void> {
  requireFound(
    await db.first`delete from host_commands where name = ${name} returning id`,
    `The host command ${name}`,
  );
}
