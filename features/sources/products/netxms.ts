import pLimit from 'p-limit';
import { z } from 'zod';
import { Refusal } from '../../../core/common/errors';
import { pluralize } from '../../../core/common/text';
import { Rejection, type SourceClient } from '../client';
import { orRecordProblem, type Product, refuseTooMany, type Snapshot, type SourceLink } from '../snapshot';

const CONCURRENCY = 8;
/** After this many failures no more nodes are requested, because each failure may take a minute. */
const MAX_PROBLEMS = 20;
const STATUSES: Record<number, string> = { 6: 'unmanaged', 7: 'disabled' };

const text = z.string().nullish();

const summary = z.object({
  id: z.int(),
  name: z.string(),
  status: z.int(),
  ipAddress: z.object({ address: text }).nullish(),
});
type Summary = z.output<typeof summary>;

const details = z.object({
  primaryName: text,
  platformName: text,
  sysDescription: text,
  sysLocation: text,
  capabilities: z.record(z.string(), z.boolean()).catch({}),
});

const topology = z.object({
  links: z.array(z.object({ object1: z.int(), object2: z.int(), port1: text, port2: text })),
});

/** A long-lived token is used as it is. A password opens a session, which is closed afterwards. */
export async function inSession<Result>(
  client: SourceClient,
  work: (session: SourceClient) => Promise<Result>,
): Promise<Result> {
  const { username, password } = client.login;
  if (!password) return work(client.withUsualLogin());
  const { token } = await client
    .json(z.object({ token: z.string() }), '/v1/login', { method: 'POST', body: { username, password } })
    .catch((error: unknown) => {
      if (!(error instanceof Rejection && error.status === 401)) throw error;
      throw new Refusal(
        'unavailable',
        `${client.source.name} asks for a second factor. Give it a token instead.`,
      );
    });
  const session = client.sending({ Authorization: `Bearer ${token}` });
  try {
    return await work(session);
  } finally {
    // A session that cannot be closed expires by itself.
    await session.send('/v1/logout', { method: 'POST', body: {} }).catch(() => {});
  }
}

export function searchNodes(session: SourceClient, name?: string): Promise<Summary[]> {
  return session.json(z.array(summary), '/v1/objects/search', {
    method: 'POST',
    body: { class: ['Node'], name },
  });
}

/** NetXMS answers 500 until it has polled a node's neighbours, which it never does for an unmanaged node. */
function noLinks(error: unknown): z.output<typeof topology> {
  if (error instanceof Rejection && error.message.endsWith('Unable to build L2 topology'))
    return { links: [] };
  throw error;
}

async function readLinks(session: SourceClient, nodeId: number): Promise<SourceLink[]> {
  const path = `/v1/objects/${nodeId}/topology/l2`;
  const { links } = await session.json(topology, path, { query: { radius: 1 } }).catch(noLinks);
  return links.map(({ object1, object2, port1, port2 }) => [
    { nodeId: String(object1), port: port1 },
    { nodeId: String(object2), port: port2 },
  ]);
}

/** The list gives no platform, site or link, so each node is asked for its own. */
async function describe(
  session: SourceClient,
  node: Summary,
  { nodes, links, problems }: Snapshot,
): Promise<void> {
  const listed = { id: String(node.id), name: node.name, status: STATUSES[node.status] ?? 'active' };
  const isWorthAsking = problems.length < MAX_PROBLEMS;
  const description =
    isWorthAsking && (await orRecordProblem(problems, session.json(details, `/v1/objects/${node.id}`)));
  if (!description) return void nodes.push({ ...listed, platformNames: [], unread: true });

  const { isRouter, isBridge, isLldp, isCdp } = description.capabilities;
  const known = node.ipAddress?.address;
  nodes.push({
    ...listed,
    address: [known, description.primaryName].find((address) => address && address !== '0.0.0.0'),
    platformNames: [description.sysDescription, description.platformName],
    site: description.sysLocation,
    role: (isBridge && 'switch') || (isRouter && 'router') || undefined,
  });
  if (isBridge || isLldp || isCdp)
    links.push(...((await orRecordProblem(problems, readLinks(session, node.id))) ?? []));
}

export const netxms: Product = {
  test: async (client) => `NetXMS lists ${pluralize((await inSession(client, searchNodes)).length, 'node')}.`,

  snapshot: (client) =>
    inSession(client, async (session) => {
      const listed = await searchNodes(session);
      refuseTooMany(listed.length);
      const snapshot: Snapshot = { nodes: [], links: [], problems: [] };
      await pLimit(CONCURRENCY).map(listed, (node) => describe(session, node, snapshot));
      snapshot.nodes.sort((a, b) => Number(a.id) - Number(b.id));
      return snapshot;
    }),
};
