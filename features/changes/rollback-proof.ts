import type { CheckResult } from './checks';
import { findChangedFile } from './files/guard';
import type { ChangeJob } from './job';
import { describeFailure, runChecks } from './run-checks';

export interface Proof {
  shown: boolean;
  /** A sentence that says what was seen. */
  finding: string;
}

/** Linux has no configuration to compare, so only the plan's checks and files can show that a rollback worked. */
export async function proveRollback(job: ChangeJob): Promise<Proof> {
  const changed = await findChangedFile(job);
  if (changed) return { shown: false, finding: `After the rollback: ${changed}` };
  const preChecks = await runChecks(job, 'preChecks', { fresh: true });
  const failure = describeFailure('After the rollback, a pre-check', preChecks);
  if (failure) return { shown: false, finding: failure };

  const before = job.snapshots.postChecks ?? [];
  const now = before.length > 0 ? await runChecks(job, 'postChecks') : [];
  const trends = before.map((was, index) => trendOf(was, job.node.postChecks[index], now[index]));
  const stuck = before[trends.indexOf('not-restored')];
  if (stuck)
    return {
      shown: false,
      finding: `After the rollback, a post-check is not as it was before the change: ${stuck.check}.`,
    };
  if (job.files.length > 0)
    return { shown: true, finding: 'The rollback succeeded, and the files are exactly as they were.' };
  if (preChecks.length > 0)
    return { shown: true, finding: 'The rollback succeeded, and the pre-checks pass again.' };
  if (trends.includes('restored'))
    return {
      shown: true,
      finding: 'The rollback succeeded, and the post-checks read as they did before the change.',
    };
  return {
    shown: false,
    finding:
      'The rollback ran without an error, but no check shows that it worked. The change may still be in place.',
  };
}

/** Output that differs at every reading, such as a time, shows nothing. */
export function trendOf(
  before: CheckResult,
  applied?: CheckResult,
  now?: CheckResult,
): 'restored' | 'not-restored' | 'unknown' {
  if (now?.passed !== before.passed) return 'not-restored';
  if (!applied || applied.output === before.output) return 'unknown';
  if (now.output === applied.output) return 'not-restored';
  return now.output === before.output || applied.passed !== before.passed ? 'restored' : 'unknown';
}
