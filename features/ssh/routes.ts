import pLimit from 'p-limit';
import { z } from 'zod';
import { byId, id } from '../../core/common/schemas';
import { forgetHostKey, listHostKeys, pinnedHostKey } from '../../core/devices/host-keys';
import { listSuspendedCredentials, resumeCredential, suspendedCredential } from '../../core/devices/refusals';
import { type NodeSelector, objectRef, selectNodes } from '../../core/estate/objects';
import { PLATFORMS } from '../../core/platforms';
import { pageOf, pageRequest } from '../../core/store/page';
import { type Context, defineOperation } from '../../engine/gate/operation';

const CHECKS_AT_ONCE = 64;

const platform = z.enum(PLATFORMS);

const checkedNode = z.object({
  id,
  name: z.string(),
  login: z.boolean(),
  privileged: z.boolean().describe('Enable mode on a network device; root or sudo on Linux'),
  platform: platform.nullable(),
  problem: z.string().optional(),
});

async function checkNodes(context: Context, selector: NodeSelector): Promise<z.output<typeof checkedNode>[]> {
  const nodes = await selectNodes(context.db, context.actor, selector);
  return pLimit(CHECKS_AT_ONCE).map(nodes, async (node) => {
    const { problem, ...check } = await context.devices.check(node.id, context.signal);
    return { id: node.id, name: node.name, ...check, problem: problem && (await context.redact(problem)) };
  });
}

export const operations = [
  defineOperation({
    name: 'check-nodes',
    description: 'Test the login, enable or sudo, and the platform of nodes. A missing platform is stored.',
    route: { method: 'POST', path: '/v1/nodes/check' },
    right: 'administer',
    remote: true,
    input: z.strictObject({
      names: z.array(objectRef).min(1).max(10_000).optional(),
      container: objectRef.optional(),
      tag: z.string().min(1).max(255).optional(),
      platform: platform.optional(),
    }),
    output: z.object({ items: z.array(checkedNode), next: z.null() }),
    handler: async (context, selector) => ({ items: await checkNodes(context, selector), next: null }),
  }),
  defineOperation({
    name: 'list-host-keys',
    description: 'List the SSH host keys that were pinned on first use.',
    route: { method: 'GET', path: '/v1/host-keys' },
    right: 'administer',
    input: pageRequest,
    output: pageOf(pinnedHostKey),
    handler: ({ db }, page) => listHostKeys(db, page),
  }),
  defineOperation({
    name: 'forget-host-key',
    description: 'Forget a pinned host key. The next login pins the key that it is shown.',
    route: { method: 'DELETE', path: '/v1/host-keys/:id' },
    right: 'administer',
    input: byId,
    output: z.void(),
    handler: ({ db }, input) => forgetHostKey(db, input.id),
  }),
  defineOperation({
    name: 'list-suspended-credentials',
    description: 'List the credentials that are no longer sent, because several nodes refused them.',
    route: { method: 'GET', path: '/v1/suspended-credentials' },
    right: 'administer',
    input: pageRequest,
    output: pageOf(suspendedCredential),
    handler: ({ db }, page) => listSuspendedCredentials(db, page),
  }),
  defineOperation({
    name: 'resume-credential',
    description: "Forget a credential's refusals, so that it is tried again, on one node first.",
    route: { method: 'POST', path: '/v1/credentials/:id/resume' },
    right: 'administer',
    input: byId,
    output: z.void(),
    handler: ({ db, vault }, input) => resumeCredential(db, vault, input.id),
  }),
];
