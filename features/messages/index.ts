import { cleanUpMessages } from '../../core/messages/clean-up';
import { deliverNext } from '../../core/messages/deliver';
import { CHANNELS_DUE } from '../../core/messages/queue';
import type { Feature } from '../../engine/feature';
import { operations as channelOperations } from './channel-routes';
import { sendNotice } from './channels';
import { operations } from './routes';
import { functions, skill } from './skill';

export { TIMEOUT_MS } from './channels/http';
export { escapeForSlack } from './channels/slack';
export { markUnusualCharacters } from './channels/text';
export { sendNotice };

export const feature = {
  functions,
  skill,
  operations: [...operations, ...channelOperations],
  topics: ['messages'],
  jobs: [
    {
      workflow: 'notification',
      due: CHANNELS_DUE,
      step: (context, channelId) => deliverNext({ ...context, send: sendNotice }, channelId),
    },
  ],
  retention: [cleanUpMessages],
} as const satisfies Feature;
