import type { Verdict } from './evidence';

export const workLost: Verdict = ({ journal, stored, runs }) => [
  ...[...journal.created].filter((item) => !stored.includes(item)).map((item) => `${item} is gone`),
  ...journal.jobs.filter(({ problem }) => problem).map((job) => `${job.name} (${job.kind}): ${job.problem}`),
  ...runs
    .filter(({ state }) => state === 'failed' || state === 'cancelled')
    // A playbook's workload judges its runs, which may rightly be rejected or give up.
    .filter(({ kind }) => kind !== 'playbook')
    // An alarm may have woken an operator just before its workload disabled it.
    .filter(({ explanation }) => explanation !== 'The operator was disabled.')
    .filter(({ kind, subjectId }) => kind !== 'task' || !journal.tasksThatMayFail.has(subjectId))
    .map(({ id, state, explanation }) => `Run ${id} ended ${state}: ${explanation}`),
];

export const workDoubled: Verdict = ({ journal, stored }) =>
  stored
    .filter((item) => !journal.created.has(item))
    .map((item) => `${item} exists, and no client knows of it`);

export const stuck: Verdict = ({ journal, runs }) => [
  ...journal.jobs
    .filter(({ endedAt }) => !endedAt)
    .map(({ name, kind }) => `${name} (${kind}) has not ended`),
  ...runs.filter(({ endedAt }) => !endedAt).map(({ id, kind, state }) => `Run ${id} (${kind}) is ${state}`),
];
