import { z } from 'zod';
import { byId, id } from '../../core/common/schemas';
import {
  countUnread,
  getMessage,
  listMessages,
  markAllRead,
  markRead,
  messageFilter,
  messageView,
} from '../../core/messages/messages';
import { pageOf } from '../../core/store/page';
import { defineOperation } from '../../engine/gate/operation';

const right = 'signed-in';

export const operations = [
  defineOperation({
    name: 'list-messages',
    description: 'Your messages, newest first',
    route: { method: 'GET', path: '/v1/messages' },
    right,
    input: messageFilter,
    output: pageOf(messageView),
    handler: ({ db, actor }, filter) => listMessages(db, actor, filter),
  }),
  defineOperation({
    name: 'count-unread-messages',
    description: 'How many of your messages you have not read',
    route: { method: 'GET', path: '/v1/messages/count' },
    right,
    input: z.object({}),
    output: z.object({ unread: z.int() }),
    handler: ({ db, actor }) => countUnread(db, actor),
  }),
  defineOperation({
    name: 'get-message',
    description: 'One of your messages. Fetching it does not mark it read',
    route: { method: 'GET', path: '/v1/messages/:id' },
    right,
    input: byId,
    output: messageView,
    handler: ({ db, actor }, { id }) => getMessage(db, actor, id),
  }),
  defineOperation({
    name: 'mark-message-read',
    description: 'Mark a message read, for you alone',
    route: { method: 'POST', path: '/v1/messages/:id/read' },
    right,
    audited: false,
    input: byId,
    output: messageView,
    handler: ({ db, actor }, { id }) => markRead(db, actor, id),
  }),
  defineOperation({
    name: 'mark-all-messages-read',
    description: 'Mark all of your messages read',
    route: { method: 'POST', path: '/v1/messages/read' },
    right,
    audited: false,
    input: z.object({
      upTo: id.optional().describe('The newest message that you saw, so that later messages stay unread'),
    }),
    output: z.object({ marked: z.int() }),
    handler: ({ db, actor }, { upTo }) => markAllRead(db, actor, upTo),
  }),
];
