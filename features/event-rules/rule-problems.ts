import { pluralize } from '../../core/common/text';
import { postMessage } from '../../core/messages/post';
import type { Db } from '../../core/store/db';
import type { Firing } from './firings';
import { MAX_DEPTH } from './matching';

interface RuleProblem {
  kind: string;
  what: string;
  body: string;
}

function problemOf({ rule, event, results, setAsideFor }: Firing): RuleProblem | undefined {
  if (setAsideFor !== undefined) {
    const body = `Acting on event ${event.id} (${event.name}) failed every time, so no rule acted on it. Later events go on. The rule's firings list every event that was set aside. The error was: ${setAsideFor}`;
    return { kind: 'set-aside', what: 'could not act on an event', body };
  }
  const acts = rule.alarm || rule.incident || rule.actionIds.length > 0;
  if (acts && event.suppressed === 'too-deep') {
    const body = `Event ${event.id} was caused by a chain of ${MAX_DEPTH} rule actions, so no rule acted on it. Narrow the rule, so that it does not match what rules cause.`;
    return { kind: 'loop', what: 'is part of a loop', body };
  }
  const failed = results.find(({ result }) => result === 'failed');
  if (failed) return { kind: 'failure', what: `cannot run ${failed.name}`, body: `${failed.error}` };
  if (!results.some(({ result }) => result === 'capped')) return undefined;
  return {
    kind: 'cap',
    what: `has reached its limit of ${pluralize(rule.maxPerHour, 'event')} an hour`,
    body: 'Its notifications, scripts and agents are skipped for events past the limit. Its alarms and incidents go on.',
  };
}

/** Admins are notified once of each kind of problem with a rule, and again only after an hour without that problem. */
export async function notifyOfRuleProblems(tx: Db, firings: Firing[]): Promise<void> {
  const seen = new Set<string>();
  for (const firing of firings) {
    const { id, name } = firing.rule;
    const problem = problemOf(firing);
    if (!problem || seen.has(`${id} ${problem.kind}`)) continue;
    seen.add(`${id} ${problem.kind}`);
    const ongoing = await tx.first`
      select from rule_troubles where rule_id = ${id} and kind = ${problem.kind} and last_at > now() - interval '1 hour'`;
    await tx.run`
      insert into rule_troubles (rule_id, kind) values (${id}, ${problem.kind})
      on conflict (rule_id, kind) do update set last_at = now()`;
    if (ongoing) continue;
    await postMessage(tx, {
      type: 'alert',
      title: `The event rule "${name}" ${problem.what}`,
      body: problem.body,
      to: { right: 'administer' },
      link: `/event-rules/firings?ruleId=${id}`,
    });
  }
}
