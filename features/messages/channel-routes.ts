import { z } from 'zod';
import {
  channelChanges,
  channelRef,
  channelView,
  createChannel,
  deleteChannel,
  findChannel,
  listChannels,
  newChannel,
  updateChannel,
} from '../../core/messages/channels';
import { testChannel } from '../../core/messages/deliver';
import { deliveryFilter, deliveryView, listDeliveries } from '../../core/messages/deliveries';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineOperation } from '../../engine/gate/operation';
import { sendNotice } from './channels';

const right = 'administer';
const byChannel = z.object({ channel: channelRef });

// Clearing a queue is a function of the notifications skill, which has a route.
export const operations = [
  defineOperation({
    name: 'create-channel',
    description: 'Add a notification channel',
    route: { method: 'POST', path: '/v1/channels', status: 201 },
    right,
    input: newChannel,
    output: channelView,
    handler: createChannel,
  }),
  defineOperation({
    name: 'list-channels',
    description: 'The notification channels, with their queues and latest errors',
    route: { method: 'GET', path: '/v1/channels' },
    right,
    input: pageRequest,
    output: pageOf(channelView),
    handler: ({ db }, page) => listChannels(db, page),
  }),
  defineOperation({
    name: 'get-channel',
    description: 'One notification channel',
    route: { method: 'GET', path: '/v1/channels/:channel' },
    right,
    input: byChannel,
    output: channelView,
    handler: ({ db }, { channel }) => findChannel(db, channel),
  }),
  defineOperation({
    name: 'update-channel',
    description: 'Change the fields that are given. Disabling a channel drops its queue',
    route: { method: 'PATCH', path: '/v1/channels/:channel' },
    right,
    input: channelChanges.extend(byChannel.shape),
    output: channelView,
    handler: (context, { channel, ...changes }) => updateChannel(context, channel, changes),
  }),
  defineOperation({
    name: 'delete-channel',
    description: 'Remove a channel with its deliveries',
    route: { method: 'DELETE', path: '/v1/channels/:channel' },
    right,
    input: byChannel,
    output: z.void(),
    handler: ({ db }, { channel }) => deleteChannel(db, channel),
  }),
  defineOperation({
    name: 'test-channel',
    description: 'Send one test notice now, and return the result',
    route: { method: 'POST', path: '/v1/channels/:channel/test' },
    right,
    remote: true,
    input: byChannel,
    output: z.object({ sent: z.boolean(), error: z.string().nullable() }),
    async handler({ db, vault }, { channel }) {
      const { sent, error } = await testChannel(
        { db, vault, send: sendNotice },
        await findChannel(db, channel),
      );
      return { sent, error: error ?? null };
    },
  }),
  defineOperation({
    name: 'list-deliveries',
    description: "A channel's notices of the last 7 days with their delivery status, newest first",
    route: { method: 'GET', path: '/v1/channels/:channel/deliveries' },
    right,
    input: deliveryFilter.extend(byChannel.shape),
    output: pageOf(deliveryView),
    handler: async ({ db }, { channel, ...filter }) =>
      listDeliveries(db, (await findChannel(db, channel)).id, filter),
  }),
];
