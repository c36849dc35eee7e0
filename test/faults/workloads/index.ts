import { whyNoLab } from '../../../lab/real';
import type { Job } from '../journal';
import type { Rig } from '../rig';
import { Assignment, type Workload } from './assignment';
import { change } from './change';
import { chat } from './chat';
import { hostChange } from './host-change';
import { operator } from './operator';
import { playbook } from './playbook';
import { fleetTask, task, taskInWaves } from './task';

export const WORKLOADS: Record<string, Workload> = {
  task,
  chat,
  operator,
  'fleet task': fleetTask,
  'task in waves': taskInWaves,
  'change on IOS': (work) => change(work, ['ios']),
  'change on JunOS': (work) => change(work, ['junos']),
  'change in steps': (work) => change(work, ['junos', 'ios']),
  'change on EOS and VRP': (work) => change(work, ['eos', 'vrp']),
  ...(!whyNoLab() && { 'change on a real host': hostChange }),
  playbook,
};

/** Keeps a job going for each of `kinds` while `goOn` holds. Resolves when the last has ended. */
export async function keepWorking(rig: Rig, goOn: () => boolean, kinds: string[]) {
  await Promise.all(
    kinds.map(async (kind) => {
      do await runJob(rig, kind);
      while (goOn() && !rig.signal.aborted);
    }),
  );
}

async function runJob(rig: Rig, kind: string) {
  const { jobs } = rig.journal;
  // Each kind counts for itself, so that a job's number, and so its dice, do not depend on timing.
  const kinds = Object.keys(WORKLOADS);
  const number = jobs.filter((job) => job.kind === kind).length * kinds.length + kinds.indexOf(kind) + 1;
  const job: Job = { name: `job-${number}`, kind, startedAt: Date.now(), inFlight: false };
  jobs.push(job);
  await WORKLOADS[kind](new Assignment(rig, job)).catch((error: Error) => {
    job.problem = error.message;
  });
  job.inFlight = false;
  job.endedAt = Date.now();
}
