import { z } from 'zod';
import { byId, id } from '../../core/common/schemas';
import { type Context, defineOperation } from '../../engine/gate/operation';
import { requestApproval } from './approval';
import { createPlaybook, replacePlaybook, stopPlaybook } from './editing';
import { playbookInput } from './input';

const right = 'use-assistant';

const submitted = z.object({ id, approvalId: id.nullable().describe('Null when it only watches') });

async function submit(
  context: Context,
  playbookId: number,
  watchOnly = false,
): Promise<z.output<typeof submitted>> {
  return { id: playbookId, approvalId: watchOnly ? null : await requestApproval(context, playbookId) };
}

export const operations = [
  defineOperation({
    name: 'create-playbook',
    description: 'Make a playbook and ask for its approval',
    route: { method: 'POST', path: '/v1/playbooks', status: 201 },
    right,
    input: playbookInput,
    output: submitted,
    handler: async (context, input) => submit(context, await createPlaybook(context, input), input.watchOnly),
  }),
  defineOperation({
    name: 'update-playbook',
    description: 'Replace a playbook. This ends its approval, and asks for a new one',
    route: { method: 'PUT', path: '/v1/playbooks/:id' },
    right,
    input: playbookInput.extend(byId.shape),
    output: submitted,
    async handler(context, { id, ...input }) {
      await replacePlaybook(context, id, input);
      return submit(context, id, input.watchOnly);
    },
  }),
  defineOperation({
    name: 'request-playbook',
    description: 'Ask for approval of a playbook that is a draft, is watching or is suspended',
    route: { method: 'POST', path: '/v1/playbooks/:id/submit', status: 202 },
    right,
    input: byId,
    output: submitted,
    handler: (context, { id }) => submit(context, id),
  }),
  defineOperation({
    name: 'retire-playbook',
    description: 'Stop a playbook for good. Its record is kept as long as runs are',
    route: { method: 'DELETE', path: '/v1/playbooks/:id' },
    right,
    input: byId,
    output: z.void(),
    handler: ({ db, actor }, { id }) => stopPlaybook(db, actor, id, 'retired'),
  }),
];
