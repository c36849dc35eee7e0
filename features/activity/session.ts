import { z } from 'zod';
import { requireFound } from '../../core/common/errors';
import { dateOf } from '../../core/common/moment';
import { unlisted } from '../../core/common/schemas';
import { VERSION } from '../../core/common/version';
import { period } from '../../core/store/period';
import { reportUsage, usageFilter } from '../../engine/agents/usage';
import { defineFunction } from '../../engine/gate/operation';
import { loadRun, type Run } from '../../engine/loop/runs';
import { activityRead, OWN_RUNS } from './common';

function changeOutcomes({ onWrite, dryRun, permission }: Run): string {
  if (onWrite === 'refuse') return 'refused';
  if (dryRun) return 'not made, as this is a dry run';
  if (onWrite === 'propose') return 'proposed to a person, and not waited for';
  return permission === 'go-nuts' ? 'may be made unasked' : "made after a person's approval";
}

export const getSessionInfo = defineFunction({
  ...activityRead,
  notEvidence: true,
  name: 'get-session-info',
  description: "This run's kind, user, rights and limits, the time, and Nocturne's version.",
  input: z.object({}),
  offeredTo: OWN_RUNS,
  async handler({ db, actor, call }) {
    const run = await loadRun(db, requireFound(call, 'The run').runId);
    const { iterations, seconds, tokens } = run.limits;
    return {
      runId: run.id,
      kind: run.kind,
      interactive: run.kind === 'chat' && run.ancestors.length === 0,
      user: actor.name,
      rights: actor.rights,
      changes: changeOutcomes(run),
      limits: { iterations, seconds, tokens },
      time: new Date(),
      version: VERSION,
    };
  },
});

function utcDay(time?: string): string | undefined {
  return time && dateOf(time).toISOString().slice(0, 10);
}

export const getProviderStats = defineFunction({
  ...activityRead,
  notEvidence: true,
  name: 'get-ai-provider-stats',
  description:
    'The model providers, with requests and tokens by model, agent and UTC day, for 30 days by default.',
  input: z.object({ from: unlisted(usageFilter.shape.from), to: unlisted(usageFilter.shape.to), ...period }),
  handler: async ({ db, actor, models }, { from, to, since, until }) => ({
    providers: models.providers(),
    ...(await reportUsage(db, actor, { from: utcDay(since) ?? from, to: utcDay(until) ?? to })),
  }),
});
