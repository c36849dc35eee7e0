import { requireRight } from '../../core/access/actor';
import { findObject } from '../../core/estate/objects';
import { lockAgentToControl } from '../agents/agents';
import { getAgent } from '../agents/views';
import { lockOwnChat } from '../chats/chats';
import { getChat } from '../chats/views';
import type { Context } from '../gate/operation';
import { requireSameVisibility } from '../operators/accounts';
import { lockVisibleOperator } from '../operators/operators';
import { getOperator } from '../operators/views';
import { lockTaskToControl } from '../tasks/tasks';
import { getTask } from '../tasks/views';
import type { Holder } from './attachments';

const VIEWS = { task: getTask, chat: getChat, operator: getOperator, agent: getAgent, object: findObject };
const OWNED = { task: lockTaskToControl, chat: lockOwnChat, agent: lockAgentToControl };

export async function requireSeesHolder({ db, actor }: Context, { kind, id }: Holder): Promise<void> {
  if (kind === 'operator') requireRight(actor, 'manage-operators');
  await VIEWS[kind](db, actor, id);
}

/** Attaching documents needs the same rights as editing the holder's prompt, or the object itself. */
export async function lockHolder(context: Context, { kind, id }: Holder): Promise<void> {
  if (kind === 'operator') {
    requireRight(context.actor, 'manage-operators');
    await requireSameVisibility(context, (await lockVisibleOperator(context, id)).accountId);
  } else if (kind === 'object') {
    await findObject(context.db, context.actor, id, 'modify');
  } else {
    await OWNED[kind](context.db, context.actor, id);
  }
}
