import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../../support/eventually';
import { type Moment, PATIENCE_MS } from '../moments';
import type { Fault, Occasion } from './fault';

/** Each is followed by the step that is the worst to lose: the claim, the send, or the storing of a result or reply. */
const IN_THE_WORKER: Moment[] = [
  'decided',
  'write',
  'write',
  'write',
  'write',
  'read',
  'model-before-write',
  'model-after-write',
];
const IN_THE_API: Moment[] = ['submission', 'decision'];

async function lieInWait(
  { rig, dice }: Occasion,
  moments: Moment[],
  mostDelayMs = dice.pick([5, 40, 100, 400]),
) {
  await rig.moments.next(dice.pick(moments));
  await sleep(dice.between(0, mostDelayMs));
}

function killRole(role: 'worker' | 'api', moments: Moment[], mostDelayMs?: number): Fault['strike'] {
  return async (occasion) => {
    const { roles } = occasion.rig;
    await lieInWait(occasion, moments, mostDelayMs);
    occasion.struck();
    await roles.end(roles.current[role], 'SIGKILL');
    await roles.start(role);
  };
}

function killServer(name: 'postgres' | 'temporal', { andDelete = false } = {}): Fault['strike'] {
  return async (occasion) => {
    const { servers } = occasion.rig;
    await lieInWait(occasion, [...IN_THE_WORKER, ...IN_THE_API]);
    occasion.struck();
    await servers.kill(name);
    if (andDelete) servers.deleteTemporalDatabase();
    await servers.untilBack(name);
  };
}

async function freezeWorker(occasion: Occasion) {
  const { roles } = occasion.rig;
  await lieInWait(occasion, IN_THE_WORKER);
  const frozen = roles.current.worker;
  occasion.struck();
  frozen.kill('SIGSTOP');
  occasion.meanwhile(thawLater(occasion, frozen));
  await roles.start('worker');
}

/** It always outlasts the heartbeat (7 s) and the workflow task (10 s), and often its sessions with Postgres (20 s). */
async function thawLater({ rig, dice }: Occasion, frozen: ChildProcess) {
  const { moments, roles, signal } = rig;
  await sleep(dice.between(11_000, 26_000), undefined, { signal });
  // Its replacement must get on without it, whatever locks it froze with.
  await moments.next('write');
  frozen.kill('SIGCONT');
  await sleep(dice.between(3000, 6000), undefined, { signal });
  await roles.end(frozen, 'SIGKILL');
}

/** Leases are the advisory locks that a session holds outside any transaction. */
async function loseLeases(occasion: Occasion) {
  await lieInWait(occasion, ['write', 'read']);
  occasion.struck();
  await occasion.rig.servers.administer(`
    select pg_terminate_backend(pid) from pg_stat_activity
    where xact_start is null and pid in (select pid from pg_locks where locktype = 'advisory')`);
}

async function terminateWorkflows(occasion: Occasion) {
  const { rig, dice } = occasion;
  const running = await eventually(rig.servers.runningWorkflows, PATIENCE_MS);
  await lieInWait(occasion, IN_THE_WORKER);
  const onTheWire = [...rig.journal.onTheWire];
  const half = dice.shuffle(running).slice(0, Math.ceil(running.length / 2));
  if (await rig.servers.terminateWorkflows(half).catch(() => 0)) occasion.struck(onTheWire);
}

async function fillTheDisk(occasion: Occasion) {
  const { rig, dice } = occasion;
  await lieInWait(occasion, [...IN_THE_WORKER, ...IN_THE_API]);
  const makeSpace = await rig.disk!.fill();
  occasion.struck();
  await sleep(dice.between(2000, 6000)).finally(makeSpace);
  await rig.servers.untilBack('postgres');
}

export const FULL_DISK: Fault = { name: 'fill the disk', target: 'postgres', weight: 1, strike: fillTheDisk };

export const PROCESS_FAULTS: Fault[] = [
  { name: 'kill the worker', target: 'worker', weight: 2, strike: killRole('worker', IN_THE_WORKER) },
  { name: 'freeze the worker', target: 'worker', weight: 1, strike: freezeWorker },
  { name: 'kill the API', target: 'api', weight: 1, strike: killRole('api', IN_THE_API, 40) },
  { name: 'kill Postgres', target: 'postgres', weight: 1, strike: killServer('postgres') },
  { name: 'kill Temporal', target: 'temporal', weight: 1, strike: killServer('temporal') },
  {
    name: "delete Temporal's database",
    target: 'temporal',
    weight: 1,
    strike: killServer('temporal', { andDelete: true }),
  },
  { name: 'lose the leases', target: 'postgres', weight: 1, strike: loseLeases },
  { name: 'terminate workflows', target: 'temporal', weight: 1, strike: terminateWorkflows },
  FULL_DISK,
];
