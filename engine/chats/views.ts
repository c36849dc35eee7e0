import { z } from 'zod';
import type { Actor } from '../../core/access/actor';
import { requireFound } from '../../core/common/errors';
import { id, timestamp } from '../../core/common/schemas';
import type { Db } from '../../core/store/db';
import { newestFirst, type Page, pageRequest, toPage } from '../../core/store/page';
import { allOf, type Sql, sql } from '../../core/store/sql';
import { permission } from '../gate/permission-levels';
import { lineageOf } from '../loop/lineage';
import { listSteps, runDetail, selectRuns } from '../loop/run-views';

export const chatSummary = z.object({
  id,
  title: z.string().nullable(),
  mode: z.string(),
  permission,
  provider: z.string().nullable(),
  objectId: id.nullable(),
  incidentId: id.nullable(),
  lastRunId: id.nullable(),
  busy: z.boolean().describe('The last turn is still running'),
  usage: z
    .object({ inputTokens: z.int(), outputTokens: z.int(), requests: z.int() })
    .describe('The usage since the counter was last reset'),
  createdAt: timestamp,
  updatedAt: timestamp,
});
export type ChatSummary = z.output<typeof chatSummary>;

export const chatFilter = pageRequest.extend({
  search: z.string().trim().min(1).max(200).optional().describe('Text in its title, a message or a reply'),
});

export const chatTurn = runDetail;
export type ChatTurn = z.output<typeof chatTurn>;

const TURNS = sql`runs.kind = 'chat' and runs.subject_id = chats.id`;

function selectChats(db: Db, actor: Actor, condition: Sql): Promise<ChatSummary[]> {
  return db.all<ChatSummary>`
    select id, title, mode, permission, provider, object_id, incident_id, last_run_id, created_at, updated_at,
      exists (select from runs where runs.id = last_run_id and ended_at is null) as busy,
      (select json_build_object(
          'inputTokens', coalesce(sum(input_tokens), 0), 'outputTokens', coalesce(sum(output_tokens), 0),
          'requests', coalesce(sum((select count(*) from steps where run_id = runs.id and body->>'kind' = 'reply')), 0))
        from runs where ${TURNS} and root_id > counted_from) as usage
    from chats where user_id = ${actor.id} and ${condition}`;
}

export async function listChats(
  db: Db,
  actor: Actor,
  filter: z.output<typeof chatFilter>,
): Promise<Page<ChatSummary>> {
  const holds = (text: Sql): Sql => sql`strpos(lower(${text}), lower(${filter.search})) > 0`;
  const condition = allOf(
    filter.search &&
      sql`${holds(sql`title`)} or exists (
        select from runs join steps on run_id = runs.id
        where ${TURNS} and root_id > cleared_through and ${holds(sql`body->>'text'`)})`,
  );
  return toPage(await selectChats(db, actor, sql`${condition} ${newestFirst(sql`id`, filter)}`), filter);
}

export async function getChat(db: Db, actor: Actor, chatId: number): Promise<ChatSummary> {
  return requireFound((await selectChats(db, actor, sql`id = ${chatId}`))[0], `Chat ${chatId}`);
}

/** Newest first. For a chat that was made from a run, the oldest is that run. */
export async function listTurns(
  db: Db,
  actor: Actor,
  chatId: number,
  page: z.output<typeof pageRequest>,
): Promise<Page<ChatTurn>> {
  const { lastRunId } = await getChat(db, actor, chatId);
  const { items, next } = toPage(
    await selectRuns(db, sql`runs.id in (${lineageOf(lastRunId ?? 0)}) ${newestFirst(sql`runs.id`, page)}`),
    page,
  );
  const turns: ChatTurn[] = [];
  for (const run of items) turns.push({ ...run, steps: await listSteps(db, run.id) });
  return { items: turns, next };
}
