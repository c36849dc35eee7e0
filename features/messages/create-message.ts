import { z } from 'zod';
import { loadActor } from '../../core/access/load-actor';
import { objectAllows } from '../../core/access/visibility';
import { Refusal, requireFound } from '../../core/common/errors';
import { nodesMentionedIn } from '../../core/estate/mentions';
import { findObject, objectRef, ROOT_ID } from '../../core/estate/objects';
import { canReadScope, loadReadScope } from '../../core/estate/read-scope';
import { type NewMessage, postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import { sql } from '../../core/store/sql';
import { type Context, defineFunction } from '../../engine/gate/operation';
import { loadRun, type Run } from '../../engine/loop/runs';

const NAME = 'create-ai-message';
const MAX_PER_RUN = 10;

export const messageText = z.object({
  type: z.enum(['informational', 'alert']).default('informational').describe('An alert may wake someone'),
  title: z.string().trim().min(1).max(255),
  body: z.string().max(8000).default(''),
});

type Audience = Pick<NewMessage, 'to' | 'shared' | 'objectIds' | 'sight'>;

export const createMessage = defineFunction({
  name: NAME,
  description:
    'Tell the people that you work for something that should not wait until they open your report.',
  input: messageText.extend({
    object: objectRef.optional().describe('The node or container that it is about'),
  }),
  right: 'use-assistant',
  effect: 'note',
  offeredTo: ['task', 'operator'],
  async handler(context, input) {
    const { db, actor, redact, call } = context;
    const run = await loadRun(db, requireFound(call, 'The run').runId);
    await refusePastLimit(db, run.id);

    const named = input.object === undefined ? [] : [(await findObject(db, actor, input.object)).id];
    const mentioned = await nodesMentionedIn(db, `${input.title}\n${input.body}`);
    const objectIds = [...new Set([...named, ...mentioned])];
    const audience =
      run.kind === 'operator'
        ? await operatorAudience(context, run, named.length > 0 ? named : mentioned, objectIds)
        : await taskAudience(context, objectIds);

    const text = { title: await redact(input.title), body: await redact(input.body) };
    await postMessage(db, { type: input.type, ...text, ...audience, link: `/runs/${run.id}` });
    return 'Posted.';
  },
});

async function refusePastLimit(db: Db, runId: number): Promise<void> {
  const posted =
    await db.run`select from calls where run_id = ${runId} and name = ${NAME} and status = 'done'`;
  if (posted >= MAX_PER_RUN) {
    throw new Refusal(
      'conflict',
      `A run may post ${MAX_PER_RUN} messages. Put the rest in your explanation.`,
    );
  }
}

/** A task can see only what its owner can. Hiding its message because it names another node would reveal that node. */
async function taskAudience({ db, actor }: Context, objectIds: number[]): Promise<Audience> {
  return {
    to: { principalIds: [actor.id] },
    objectIds: await db.column<number>`
      select named from unnest(${objectIds}::integer[]) as named where ${objectAllows(actor, sql`named`)}`,
  };
}

/** The owner and the users responsible for the objects. If the owner could not read the message, admins get it. */
async function operatorAudience(
  { db, actor }: Context,
  { id: runId, subjectId: operatorId }: Run,
  subjectIds: number[],
  namedIds: number[],
): Promise<Audience> {
  const { ownerId, containerId } = requireFound(
    await db.first<{ ownerId: number; containerId: number | null }>`
      select owner_id, container_id from operators where id = ${operatorId}`,
    'The operator',
  );
  const objectIds = namedIds.length > 0 ? namedIds : [containerId ?? ROOT_ID];
  const sight = await loadReadScope(db, actor.id, runId);
  const owner = await loadActor(db, ownerId);
  const ownerReads =
    owner &&
    (await db.first`select where ${canReadScope(owner, sql`${[...objectIds, ...sight]}::integer[]`)}`);
  const responsibleIds = await db.column<number>`
    select distinct principal_id from responsible_users join objects on object_id = any(path)
    where objects.id = any(${subjectIds})`;
  return {
    to: ownerReads
      ? { principalIds: [owner.id, ...responsibleIds] }
      : { principalIds: responsibleIds, right: 'administer' },
    shared: true,
    objectIds,
    sight,
  };
}
