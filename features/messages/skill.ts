import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { channelRef, findChannel, listChannels } from '../../core/messages/channels';
import { dropQueued, queueDirect } from '../../core/messages/deliveries';
import { pageRequest } from '../../core/store/page';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { createMessage, messageText } from './create-message';

const getChannels = defineFunction({
  name: 'get-notification-channels',
  description: 'List the notification channels, with the message types that each takes and its queue.',
  input: pageRequest,
  right: 'use-assistant',
  effect: 'read',
  async handler({ db }, page) {
    const { items, next } = await listChannels(db, page);
    const channels = items.map(({ name, kind, types, enabled, queued, lastError }) => {
      return { name, kind, types, enabled, queued, failing: lastError !== null };
    });
    return { items: channels, next };
  },
});

const sendNotification = defineFunction({
  name: 'send-notification',
  description: 'Send text to one notification channel.',
  input: messageText.extend({ channel: channelRef }),
  right: 'use-assistant',
  effect: {
    async assess({ db }, { channel }) {
      const { name, kind, enabled } = await findChannel(db, channel);
      if (!enabled) throw new Refusal('conflict', `The channel ${name} is disabled`);
      return {
        effect: 'write',
        reason: `It sends this text out of Nocturne, to the ${kind} channel ${name}.`,
      };
    },
  },
  async handler({ db, redact, call }, { channel, type, title, body }) {
    const { id, name } = await findChannel(db, channel);
    const link = call && `/runs/${call.runId}`;
    await queueDirect(db, id, { type, title: await redact(title), body: await redact(body), link });
    return `Queued for ${name}. It has not arrived yet, and is retried if it fails.`;
  },
});

const clearQueue = defineFunction({
  name: 'clear-notification-queue',
  description: "Drop the notices that wait to be sent to a channel. The messages stay in people's inboxes.",
  route: { method: 'POST', path: '/v1/channels/:channel/clear' },
  input: z.object({ channel: channelRef }),
  output: z.object({ dropped: z.int() }),
  right: 'administer',
  effect: {
    async assess({ db }, { channel }) {
      const { name } = await findChannel(db, channel);
      return { effect: 'write', reason: `It drops every notice that waits to be sent to ${name}.` };
    },
  },
  async handler({ db, actor }, { channel }) {
    const { id } = await findChannel(db, channel);
    return { dropped: await dropQueued(db, id, `Cleared by ${actor.name}`) };
  },
});

export const functions = [createMessage];

export const skill = {
  name: 'notifications',
  description: 'Send text to a chat, mail or webhook channel, or look at and clear its queue.',
  folder: __dirname,
  functions: [getChannels, sendNotification, clearQueue],
} satisfies Skill;
