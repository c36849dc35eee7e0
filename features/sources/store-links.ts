import { asIp, portKey } from '../../core/common/network-names';
import { shorten } from '../../core/common/text';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import type { Snapshot, SourceEnd } from './snapshot';

/** A link as one of its ends reports it, as a row of `neighbours`. */
interface LinkReport {
  nodeId: number;
  localPort: string;
  localKey: string;
  name: string;
  address: string | null;
  port: string | null;
  portKey: string | null;
}

interface OwnNode {
  externalId: string;
  id: number;
  name: string;
  address: string;
}

/** The rows to add and to remove, and how many links each makes. */
export interface LinkChanges {
  before: number;
  added: number;
  removed: number;
  fresh: LinkReport[];
  stale: LinkReport[];
}

const keyOf = ({ nodeId, localPort, name, address, port }: LinkReport): string =>
  JSON.stringify([nodeId, localPort, name, address, port]);

/** Call this after the nodes are stored. A link is stored on each of its ends that the source owns. */
export async function compareLinks(db: Db, sourceId: number, snapshot: Snapshot): Promise<LinkChanges> {
  const own = await db.all<OwnNode>`
    select external_id, id, name, address /* A node's address is not null. */
    from source_nodes join objects on id = node_id where source_id = ${sourceId}`;
  const wanted = linkReportsOf(snapshot, own);
  const stored = await db.all<LinkReport>`
    select node_id, local_port, local_key, name, host(address) as address, port, port_key
    from neighbours where source_id = ${sourceId} /* In a source's rows, name is not null. */`;
  const storedKeys = new Set(stored.map(keyOf));
  const fresh = [...wanted].filter(([key]) => !storedKeys.has(key)).map(([, report]) => report);
  const stale = stored.filter((report) => !wanted.has(keyOf(report)));

  // A row is also replaced when the far node gets a new name or address, which is no new link.
  const names = new Map(own.map(({ id, name }) => [id, name]));
  const portOf = ({ nodeId, localKey, portKey }: LinkReport): string => `${nodeId} ${localKey} ${portKey}`;
  const count = (reports: LinkReport[], others: LinkReport[] = []): number => {
    const replaced = new Set(others.map(portOf));
    const ends = (one: LinkReport): string[] => [
      `${names.get(one.nodeId)} ${one.localKey}`,
      `${one.name} ${one.portKey}`,
    ];
    return new Set(reports.filter((one) => !replaced.has(portOf(one))).map((one) => ends(one).sort().join()))
      .size;
  };
  return { before: count(stored), added: count(fresh, stale), removed: count(stale, fresh), fresh, stale };
}

function linkReportsOf({ nodes, links }: Snapshot, own: OwnNode[]): Map<string, LinkReport> {
  const ownNodes = new Map(own.map((node) => [node.externalId, node]));
  const listedNames = new Map(nodes.map(({ id, name }) => [id, name]));
  const tidy = (text: string): string => shorten(text.replace(/\p{Cc}/gu, ' '), 255).toWellFormed();
  const reports = new Map<string, LinkReport>();

  function add(near: SourceEnd, far: SourceEnd): void {
    const [node, peer] = [ownNodes.get(near.nodeId ?? ''), ownNodes.get(far.nodeId ?? '')];
    const name = peer?.name ?? listedNames.get(far.nodeId ?? '') ?? far.name;
    if (!node || !near.port || !name) return;
    const [localPort, port] = [tidy(near.port), far.port ? tidy(far.port) : null];
    // The address finds the far node if it is renamed here before the next sync.
    const address = asIp(peer?.address) ?? null;
    const keys = { localKey: portKey(localPort), portKey: port && portKey(port) };
    const report = { nodeId: node.id, localPort, name: tidy(name), address, port, ...keys };
    reports.set(keyOf(report), report);
  }

  for (const [one, other] of links) {
    add(one, other);
    add(other, one);
  }
  return reports;
}

export async function storeLinks(
  db: Db,
  sourceId: number,
  fresh: LinkReport[],
  stale: LinkReport[],
): Promise<void> {
  await db.run`
    delete from neighbours using jsonb_to_recordset(${json(stale)})
      as stale("nodeId" integer, "localPort" text, name text, address inet, port text)
    where source_id = ${sourceId} and node_id = "nodeId" and local_port = "localPort"
      and (neighbours.name, neighbours.address, neighbours.port) is not distinct from (stale.name, stale.address, stale.port)`;
  await db.run`
    insert into neighbours (source_id, protocol, node_id, local_port, local_key, name, address, port, port_key)
    select ${sourceId}, 'source', * from jsonb_to_recordset(${json(fresh)}) as fresh(
      "nodeId" integer, "localPort" text, "localKey" text, name text, address inet, port text, "portKey" text)`;
}
