import { z } from 'zod';
import { byId } from '../../core/common/schemas';
import { sessionOf } from '../../core/http/authenticate';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineOperation } from '../../engine/gate/operation';
import { appInput, describeApp, removeApp, saveApp, slackView, withTokens } from './app';
import { describeOwnLink, issueCode, linkCode, linkView, listLinks, ownLinkView, unlink } from './links';

const path = '/v1/slack';

export const operations = [
  defineOperation({
    name: 'get-slack',
    description: 'How the Slack app is set up, and whether it is connected',
    route: { method: 'GET', path },
    right: 'administer',
    input: z.object({}),
    output: slackView,
    handler: ({ db }) => describeApp(db),
  }),
  defineOperation({
    name: 'set-slack',
    description:
      'Set up the Slack app, or replace its settings. Changing the workspace removes all user links',
    route: { method: 'PUT', path },
    right: 'administer',
    remote: true,
    input: appInput,
    output: slackView,
    async handler({ db, vault }, input) {
      const credentials = await withTokens(db, vault, input);
      const workspace = await (await import('./web.js')).identifyWorkspace(credentials);
      await saveApp(db, vault, { ...credentials, ...workspace }, input.openChannels);
      return describeApp(db);
    },
  }),
  defineOperation({
    name: 'remove-slack',
    description: 'Disconnect from Slack, and end every link',
    route: { method: 'DELETE', path },
    right: 'administer',
    input: z.object({}),
    output: z.void(),
    handler: ({ db }) => removeApp(db),
  }),
  defineOperation({
    name: 'list-slack-links',
    description: 'Which Slack member is which user',
    route: { method: 'GET', path: '/v1/slack/links' },
    right: 'administer',
    input: pageRequest,
    output: pageOf(linkView),
    handler: ({ db }, page) => listLinks(db, page),
  }),
  defineOperation({
    name: 'get-slack-link',
    description: "The caller's link to Slack",
    route: { method: 'GET', path: '/v1/slack/link' },
    right: 'signed-in',
    input: z.object({}),
    output: ownLinkView,
    handler: ({ db, actor }) => describeOwnLink(db, actor),
  }),
  defineOperation({
    name: 'create-slack-code',
    description:
      'Create a link code that works once, within 10 minutes. Whoever sends it to the bot acts as the caller from then on',
    route: { method: 'POST', path: '/v1/slack/codes', status: 201 },
    right: 'signed-in',
    input: z.object({}),
    output: linkCode,
    handler: (context) => issueCode(context.db, sessionOf(context).userId),
  }),
  defineOperation({
    name: 'unlink-slack',
    description: "End the caller's link to Slack. Admins can end anybody's",
    route: { method: 'DELETE', path: '/v1/slack/links/:id' },
    right: 'signed-in',
    input: byId,
    output: z.void(),
    handler: ({ db, actor }, { id }) => unlink(db, actor, id),
  }),
];
