import { Refusal, requireFound } from '../common/errors';
import { credentialAt, type SshSettings } from '../estate/objects';
import type { Platform } from '../platforms';
import { batched } from '../store/batched';
import type { Db } from '../store/db';
import { sql } from '../store/sql';

const MAX_JUMPS = 4;

/** Changes whenever the credential is edited. */
export const CREDENTIAL_VERSION = sql`extract(epoch from credentials.updated_at)::text`;

interface NodeRow {
  id: number;
  name: string;
  address: string | null;
  platform: Platform | null;
  ssh: SshSettings;
  credential: { id: number; version: string; username: string } | null;
}

/** Everything that is needed to log in to a node, except the secret. */
export interface SshRoute {
  nodeId: number;
  name: string;
  address: string;
  port: number;
  platform: Platform | null;
  legacyAlgorithms: boolean;
  consoleServer: boolean;
  credential: NonNullable<NodeRow['credential']>;
  jumpHost?: SshRoute;
  /** It leads to the Linux shell under the platform's own command line. */
  linuxShell?: true;
}

/** The nodes and all of their jump hosts, each with the credential of its nearest ancestor that has one. */
async function loadNodes(db: Db, nodeIds: readonly number[]): Promise<Map<number, NodeRow>> {
  const rows = await (nodeIds.length === 1 ? db.prepared : db).all<NodeRow>`
    with recursive wanted(id) as (
      select unnest(${nodeIds}::integer[])
      union
      select (ssh ->> 'jumpHostId')::integer from objects join wanted using (id))
    select id, name, address, platform, ssh, (
      select json_build_object('id', credentials.id, 'version', ${CREDENTIAL_VERSION}, 'username', username)
      from credentials where credentials.id = ${credentialAt(sql`node.path`)}) as credential
    from objects node where id = any(array(select id from wanted)) and class = 'node'`;
  return new Map(rows.map((row) => [row.id, row]));
}

function routeTo(node: NodeRow, nodes: Map<number, NodeRow>, jumps = 0): SshRoute {
  const { id, name, address, platform, ssh, credential } = node;
  if (!address) throw new Refusal('invalid', `${name} has no address`);
  if (!credential) {
    throw new Refusal('invalid', `${name} has no SSH credential. Set one on it, or on a container above it.`);
  }
  const route: SshRoute = {
    nodeId: id,
    name,
    address,
    port: ssh.port ?? 22,
    platform,
    legacyAlgorithms: ssh.legacyAlgorithms === true,
    consoleServer: ssh.consoleServer === true,
    credential,
  };
  if (!ssh.jumpHostId) return route;
  if (jumps === MAX_JUMPS) {
    throw new Refusal(
      'invalid',
      `The jump hosts around ${name} form a loop, or a chain of over ${MAX_JUMPS}`,
    );
  }
  const jumpHost = requireFound(nodes.get(ssh.jumpHostId), `The jump host of ${name}`);
  return { ...route, jumpHost: routeTo(jumpHost, nodes, jumps + 1) };
}

const nodesAround = batched(async (db, nodeIds: readonly number[]) => {
  const nodes = await loadNodes(db, nodeIds);
  return nodeIds.map(() => nodes);
});

export async function loadRoute(db: Db, nodeId: number): Promise<SshRoute> {
  const nodes = await nodesAround(db, nodeId);
  return routeTo(requireFound(nodes.get(nodeId), `Node ${nodeId}`), nodes);
}

export async function storeDetectedPlatform(db: Db, nodeId: number, platform: Platform): Promise<void> {
  await db.run`update objects set platform = ${platform} where id = ${nodeId} and platform is null`;
}

function socketOf({ address, port }: SshRoute): string {
  return address.includes(':') ? `[${address}]:${port}` : `${address}:${port}`;
}

function hopsOf(route: SshRoute): SshRoute[] {
  return route.jumpHost ? [route, ...hopsOf(route.jumpHost)] : [route];
}

/** Names the SSH server that a route ends at, whoever logs in to it. */
export function sshServerKey(route: SshRoute): string {
  return hopsOf(route).map(socketOf).join(' via ').toLowerCase();
}

/** Equal for two routes only if a session opened for one may serve the other. */
export function routeIdentity(route: SshRoute): string {
  return JSON.stringify(route);
}

function describe(route: SshRoute): string {
  const hops = hopsOf(route).map((hop) => `${hop.credential.username}@${socketOf(hop)}`);
  const port = route.consoleServer ? ', console port' : '';
  return `${hops.join(' via ')} (${route.platform ?? 'unknown platform'}${port})`;
}

/**
 * Where a command for each node would really go: `ops@192.0.2.7:22 via ops@192.0.2.1:22 (ios)`.
 * A node that cannot be dialled gets the reason instead, and an id that is no node is left out.
 */
export async function describeEndpoints(
  db: Db,
  nodeIds: number[],
  describeRoute = describe,
): Promise<Map<number, string>> {
  const nodes = await loadNodes(db, nodeIds);
  const endpoints = new Map<number, string>();
  for (const id of nodeIds) {
    const node = nodes.get(id);
    if (!node) continue;
    try {
      endpoints.set(id, describeRoute(routeTo(node, nodes)));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      endpoints.set(id, `nowhere: ${error.message}`);
    }
  }
  return endpoints;
}
