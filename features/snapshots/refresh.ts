import pLimit from 'p-limit';
import { SYSTEM_ACTOR } from '../../core/access/actor';
import { messageOf } from '../../core/common/errors';
import { asIp } from '../../core/common/network-names';
import { unlessAborted, withTimeout } from '../../core/common/waiting';
import { describeEndpoints } from '../../core/devices';
import { definitionOf } from '../../core/platforms';
import { isOutage } from '../../core/store/outage';
import type { SystemContext } from '../../engine/gate/evaluate-call';
import type { Context, Target } from '../../engine/gate/operation';
import { sendRead } from '../../engine/gate/send';
import {
  type Collector,
  collectNode,
  collectorFor,
  interfaces,
  savePart,
  software,
  system,
} from '../inventory';
import { lldp } from '../topology';
import { comparePart } from './compare';
import { type Reading, readNode, SLOW_PARTS } from './read';
import { OFF_TAG, TURNED_OFF } from './settings';
import { readSnapshots, saveFailure, saveReading } from './store';
import type { Refreshed, Snapshot } from './types';

const CONCURRENT_NODES = 64;
/** In a storm of alerts many runs ask for the same nodes. They share a reading that began this recently. */
const SHARED_MS = 1000;

/** `problem` says why nothing was stored or, if `stored`, why some part was not. */
export interface Outcome {
  stored: boolean;
  problem?: string;
}

interface Options {
  /** Leaves out the slow parts, and does not update the inventory. */
  quick: boolean;
  atOnce?: number;
}

const underWay = new WeakMap<object, Map<number, { outcome: Promise<Outcome>; startedAt?: number }>>();

/** Starts a snapshot of each target, in their order. The caller must have the right to read them. */
export async function startSnapshots(
  context: SystemContext,
  targets: Target[],
  { quick, atOnce = CONCURRENT_NODES }: Options,
): Promise<Map<number, Promise<Outcome>>> {
  const { db, devices } = context;
  const ids = targets.map(({ id }) => id);
  // Whatever the caller's own effect is, a snapshot only reads.
  const reading = { ...context, actor: SYSTEM_ACTOR, assessment: { effect: 'read', targets } } as const;
  const [collector, endpoints, turnedOff, stored] = await Promise.all([
    collectorFor({ ...reading, send: sendRead(reading) }),
    describeEndpoints(db, ids),
    db.column<number>`select id from objects where id = any(${ids}) and ${TURNED_OFF}`,
    readSnapshots(reading, ids),
  ]);
  const previous = new Map(stored.map((snapshot) => [snapshot.nodeId, snapshot]));
  const shared = underWay.get(devices) ?? new Map();
  underWay.set(devices, shared);
  const limit = pLimit(atOnce);

  function start(target: Target): Promise<Outcome> {
    const { id } = target;
    if (turnedOff.includes(id))
      return Promise.resolve({ stored: false, problem: `Snapshots are turned off by the tag ${OFF_TAG}` });
    const other = quick && shared.get(id);
    if (other && Date.now() - (other.startedAt ?? Date.now()) < SHARED_MS) return other.outcome;
    const own: { outcome: Promise<Outcome>; startedAt?: number } = {
      outcome: limit(() => {
        own.startedAt = Date.now();
        return takeSnapshot(collector, { ...target, endpoint: endpoints.get(id) }, previous.get(id), quick);
      })
        .catch(async (error: unknown) => ({ stored: false, problem: messageOf(error) }))
        .finally(() => shared.get(id) === own && shared.delete(id)),
    };
    if (quick) shared.set(id, own);
    return own.outcome;
  }
  return new Map(targets.map((target) => [target.id, start(target)]));
}

async function takeSnapshot(
  collector: Collector,
  target: Target,
  previous: Snapshot | undefined,
  quick: boolean,
): Promise<Outcome> {
  const { context } = collector;
  const { id: nodeId, platform } = target;
  if (!platform)
    return { stored: false, problem: 'Its platform is not known. `nocturne node check` detects it' };
  const startedAt = new Date();
  const skipped = quick ? SLOW_PARTS : [];
  const reading = await readNode(collector, { ...target, platform }, previous, skipped);
  context.signal.throwIfAborted();

  const reasons = [...new Set(reading.failed.values())].join('; ');
  const problem = reasons ? await context.redact(reasons, platform) : undefined;
  if (Object.keys(reading.state).length === 0) {
    const failure = { nodeId, problem: problem ?? 'It refused every command' };
    await saveFailure(context.db, failure);
    return { stored: false, problem: failure.problem };
  }
  try {
    await saveReading(context, { nodeId, startedAt, skipped, problem }, reading);
  } catch (error) {
    // Without a recorded failure, the node would be due again at once.
    if (!isOutage(error)) await saveFailure(context.db, { nodeId, problem: 'It could not be stored' });
    throw error;
  }
  if (!quick) await updateInventory(collector, target, previous, reading);
  return { stored: true, problem };
}

/** Stores what was just read in the tables that the inventory and the map use. */
async function updateInventory(
  collector: Collector,
  target: Target,
  previous: Snapshot | undefined,
  { state }: Reading,
): Promise<void> {
  const { context } = collector;
  if (state.system) await savePart(context, target.id, system, [state.system]);
  if (state.lldp) await savePart(context, target.id, lldp, state.lldp);
  const isNewList = !previous?.packages || comparePart('packages', previous, state).length > 0;
  if (state.packages && isNewList) await savePart(context, target.id, software, state.packages);
  if (state.interfaces && target.platform && definitionOf(target.platform).runsOnServer) {
    const ports = state.interfaces.map((port) => ({
      ...port,
      addresses: port.addresses.flatMap((own) => asIp(own) ?? []),
    }));
    await savePart(context, target.id, interfaces, ports);
  } else await collectNode(collector, target, [interfaces]);
}

/**
 * Takes snapshots now, of targets that the gate has cleared for the call. With a deadline it leaves out the slow
 * parts. A node that is late gives its stored snapshot, and its new one is stored when it arrives.
 */
export async function refreshSnapshots(
  context: Context,
  targets: Target[],
  { deadlineMs }: { deadlineMs?: number } = {},
): Promise<Refreshed> {
  const outcomes = new Map<number, Outcome>();
  const all = startSnapshots(context, targets, { quick: deadlineMs !== undefined }).then((started) =>
    Promise.all([...started].map(async ([id, outcome]) => outcomes.set(id, await outcome))),
  );
  await unlessAborted(deadlineMs === undefined ? all : withTimeout(deadlineMs, all), context.signal);

  const stale = targets
    .filter(({ id }) => !outcomes.get(id)?.stored)
    .map(({ id, name }) => ({
      nodeId: id,
      node: name,
      problem: outcomes.get(id)?.problem ?? 'It did not answer in time',
      late: !outcomes.has(id),
    }));
  const ids = targets.map(({ id }) => id);
  return { snapshots: await readSnapshots(context, ids), stale };
}
