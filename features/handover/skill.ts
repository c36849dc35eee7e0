import { shorten } from '../../core/common/text';
import { postMessage } from '../../core/messages/post';
import { defineFunction, type Skill } from '../../engine/gate/operation';
import { getHandover, handoverRequest } from './handover';
import { handover } from './schema';
import { handoverText } from './text';

const MESSAGE_LENGTH = 10_000;

const get = defineFunction({
  name: 'get-handover',
  description: 'What broke, what was changed, what is still open, what waits for the user, and what it cost.',
  route: { method: 'GET', path: '/v1/handover' },
  right: 'signed-in',
  effect: 'read',
  personal: true,
  notEvidence: true,
  input: handoverRequest,
  output: handover,
  handler: getHandover,
});

const send = defineFunction({
  name: 'send-handover',
  description: 'Send the handover to the user as a message.',
  right: 'use-assistant',
  effect: 'note',
  offeredTo: ['task', 'chat'],
  input: handoverRequest,
  async handler(context, request) {
    await postMessage(context.db, {
      type: 'informational',
      title: 'Your handover',
      body: shorten(handoverText(await getHandover(context, request)), MESSAGE_LENGTH),
      to: { principalIds: [context.actor.id] },
      private: true,
      link: '/handover',
    });
    return 'Sent.';
  },
});

export const skill = {
  name: 'handover',
  description: 'What happened during a shift.',
  folder: __dirname,
  functions: [get, send],
} as const satisfies Skill;
