import { z } from 'zod';
import { requireFound } from '../../core/common/errors';
import { findNode, objectRef } from '../../core/estate/objects';
import { pageOf, pageRequest } from '../../core/store/page';
import { defineFunction } from '../../engine/gate/operation';
import { assessCommands, commandSender, resultOf, timeoutSeconds } from '../ssh';
import { findHostCommand, hostCommand, hostCommandName, listHostCommands } from './host-commands';
import { renderCommand } from './templates';

const node = objectRef.describe('Name, address or id');

export const getNodeTools = defineFunction({
  name: 'get-node-ai-tools',
  description: 'List the named commands that admins have prepared for a node, with their parameters.',
  input: pageRequest.omit({ limit: true }).extend({ node }),
  right: 'use-assistant',
  effect: 'read',
  notEvidence: true,
  output: pageOf(hostCommand.pick({ name: true, description: true, template: true, parameters: true })),
  route: { method: 'GET', path: '/v1/nodes/:node/tools' },
  async handler({ db, actor }, input) {
    const { items, next } = await listHostCommands(
      db,
      { ...input, limit: 50 },
      await findNode(db, actor, input.node),
    );
    return {
      items: items.map(({ name, description, template, parameters }) => ({
        name,
        description,
        template,
        parameters,
      })),
      next,
    };
  },
});

export const executeTool = defineFunction({
  name: 'execute-agent-tool',
  description:
    "Run one of a node's named commands. It is checked like any SSH command, so a change needs approval.",
  input: z.object({
    node,
    tool: hostCommandName,
    parameters: z.record(z.string(), z.unknown()).default({}),
    timeoutSeconds: timeoutSeconds.optional(),
  }),
  right: 'use-assistant',
  remote: true,
  output: z.object({ ok: z.boolean(), output: z.string() }),
  route: { method: 'POST', path: '/v1/nodes/:node/tools/:tool' },
  effect: {
    usually: 'by command',
    async assess({ db, actor }, input) {
      const target = await findNode(db, actor, input.node);
      const tool = await findHostCommand(db, target, input.tool);
      return assessCommands(db, [target], [renderCommand(tool, input.parameters, target.platform)]);
    },
  },
  async handler(context, input): Promise<unknown> {
    const { call, assessment } = context;
    const command = requireFound(assessment.command, 'The command');
    const send = await commandSender(context, input);
    const sent = await send(requireFound(assessment.targets?.[0], 'The node'), command);
    return call ? resultOf(context, sent) : { ok: sent.ok, output: sent.text };
  },
});
