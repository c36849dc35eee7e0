import type { CommandResult, WriteHooks } from '../../core/devices';
import type { Db } from '../../core/store/db';
import { StillRunning } from './errors';
import type { SystemContext } from './evaluate-call';
import { LedgerWrite } from './open-write';
import type { Claim, OpenWrite, SendResult, Target } from './operation';

export const TRUNCATED = '[The output passed the size limit, and the rest was dropped. Ask for less.]';
const STOPPED = '[This command never ends by itself, so it was stopped after a few seconds.]';
const CANCELLED = '[It was cancelled, and stopped before its end. Part of it may have been applied.]';

/** A write that runs as a detached job on a Linux host, and whose result is not in the ledger yet. */
export interface UncollectedJob {
  id: number;
  job: string;
  nodeId: number;
  nodeName: string;
  phase: string;
  command: string;
}

export function describeResult(result: CommandResult): SendResult {
  const { ok, output, truncated, stopped, cancelled, question, exitCode } = result;
  const lines = [
    output.trimEnd() || '(no output)',
    truncated && TRUNCATED,
    stopped && STOPPED,
    cancelled && CANCELLED,
    question && `[The device asked this, and was not answered: ${question}]`,
    exitCode && `[Exit status ${exitCode}]`,
  ];
  return { ok, text: lines.filter(Boolean).join('\n'), exitCode };
}

/** Sends a command that changes a node, for a call or for a planned change. It has no timeout. */
export async function writeCommand(
  context: SystemContext,
  target: Target,
  command: string,
  { claim, ...options }: { claim: Claim; signal: AbortSignal; maxBytes?: number },
): Promise<SendResult> {
  let write: OpenWrite | undefined;
  const beforeSend = async (job?: string): Promise<void> => {
    write = await claim(job);
  };
  const { devices, features } = context;
  for (const feature of features) await feature.beforeWrite?.(context, target);
  try {
    return describeResult(
      await devices.run(target.id, command, { ...options, ...hooksOf(() => write), beforeSend }),
    );
  } finally {
    if (write) for (const feature of features) await feature.afterWrite?.(context, target);
  }
}

export function findUncollectedJobs(db: Db, callId: number): Promise<UncollectedJob[]> {
  return db.all<UncollectedJob>`
    select id, job, node_id, node_name, phase, command from ledger
    where call_id = ${callId} and node_id is not null and job is not null /* A job's command is not null. */`;
}

export async function findUncollectedJob(
  db: Db,
  callId: number,
  nodeId: number,
): Promise<UncollectedJob | undefined> {
  return (await findUncollectedJobs(db, callId)).find((job) => job.nodeId === nodeId);
}

/**
 * Waits for a job that an earlier attempt started, and stores its result or the reason that there is none.
 * Nothing is sent again. The caller must hold the node's writer lease.
 */
export async function collectJob(
  context: SystemContext,
  { id, job, nodeId, nodeName, command }: UncollectedJob,
  cancelled: AbortSignal,
): Promise<void> {
  const target = { id: nodeId, name: nodeName, platform: 'linux' } as const;
  const write = new LedgerWrite(context, target, { id, job, claimedAt: Date.now() });
  try {
    await context.devices.collect(
      nodeId,
      { name: job, command },
      { ...hooksOf(() => write), signal: cancelled },
    );
  } catch (error) {
    const failure = await write.storeFailure(error);
    if (failure instanceof StillRunning) throw failure;
  }
}

function hooksOf(write: () => OpenWrite | undefined): WriteHooks {
  return {
    betweenLines: async () => write()?.requireLatest(),
    onStart: (outputSoFar) => write()?.showOutput(outputSoFar),
    onResult: async (result) => void (await write()?.storeResult(describeResult(result))),
  };
}
