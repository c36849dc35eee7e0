import type { Client } from '@temporalio/client';
import { repeat } from '../core/common/background';
import { messageOf } from '../core/common/errors';
import { logger } from '../core/common/log';
import { sleepUnlessAborted } from '../core/common/waiting';
import { deliverOutbox, OUTBOX_TOPIC, type OutboxEntry } from '../core/store/outbox';
import { announceWorker, WORKER_BEAT_MS } from '../core/store/presence';
import type { Services } from '../engine/gate/operation';
import { adoptNamespace } from '../engine/upkeep';
import { JOBS } from '../features';
import { ensureSearchAttributes } from '../temporal/search-attributes';
import { deliverEntry } from './deliver';

const log = logger('outbox');
const RETRY_MS = 1000;
const DEADLINE_MS = 10_000;

/** Carries the outbox to Temporal, at once and again after any failure, until `signal` aborts. */
export async function dispatchOutbox(
  { db, bus }: Services,
  client: Client,
  epoch: string,
  signal: AbortSignal,
): Promise<void> {
  const deliver = (entry: OutboxEntry): Promise<void> =>
    client.withDeadline(Date.now() + DEADLINE_MS, () => deliverEntry(db, client, epoch, entry));

  for await (const _ of bus.changes(OUTBOX_TOPIC, signal)) {
    for (let more = true; more && !signal.aborted; ) {
      try {
        more = (await deliverOutbox(db, deliver)) > 0;
      } catch (error) {
        log.warn({ reason: messageOf(error) }, 'cannot reach Temporal or Postgres; trying again');
        await sleepUnlessAborted(RETRY_MS, signal);
      }
    }
  }
}

/** Each check-in tells the APIs that work can run, and notices a Temporal that has lost its database. */
export function createCheckIn({ db }: Services, client: Client): () => Promise<void> {
  const { namespace } = client.options;
  let preparedId: string | undefined;
  return async () => {
    const { namespaceInfo } = await client.withDeadline(Date.now() + DEADLINE_MS, () =>
      client.workflowService.describeNamespace({ namespace }),
    );
    const namespaceId = namespaceInfo?.id ?? '';
    // They are lost with the workflows, and no run gets past its first step without them.
    if (namespaceId !== preparedId) await ensureSearchAttributes(client.connection, namespace);
    preparedId = namespaceId;
    await adoptNamespace(db, JOBS, namespaceId);
    await announceWorker(db);
  };
}

export function keepCheckingIn(checkIn: () => Promise<void>, signal: AbortSignal): Promise<void> {
  return repeat('check in', WORKER_BEAT_MS, signal, checkIn);
}
