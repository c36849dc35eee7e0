import { pluralize } from '../../core/common/text';
import { type Fleet, renderPlan, sectionsOf } from '../changes';
import { RULE_SOURCE } from '../event-rules';
import type { Playbook } from './records';

/** A playbook has a trigger instead of a window, and no waves. */
const REPLACED = ['When', 'Nodes'];

/** The text of the approval. It holds all that decides when the playbook runs and what it sends. */
export function renderPlaybook(playbook: Playbook, fleet: Fleet): string {
  const { targets } = fleet;
  const { id, plan, alarmPattern, alarmSources, maxRunsPerDay, cooldownSeconds, maxNodesAtOnce } = playbook;
  const forgeable = alarmSources.includes(RULE_SOURCE)
    ? ' ANYONE CAN FORGE syslog or a trap, so make sure that the pre-checks pass only when the fault is there.'
    : '';
  return renderPlan(`Playbook ${id}: ${plan.title}`, [
    {
      heading: 'Standing approval',
      text: `This plan will run WITHOUT ASKING AGAIN, until ${playbook.expiresAt.toISOString()}.`,
    },
    {
      heading: 'Trigger',
      text: `A new alarm from ${alarmSources.join(', ')} whose message matches this pattern.${forgeable}`,
      lines: [alarmPattern],
    },
    {
      heading: 'Nodes',
      text: `Only the alarm's node, if it is listed here (${targets[0]?.platform}).`,
      lines: [targets.map(({ name }) => name).join(', ')],
    },
    {
      heading: 'Limits',
      text: `At most ${pluralize(maxRunsPerDay, 'run')} in 24 hours, on ${pluralize(maxNodesAtOnce, 'node')} at once, with ${pluralize(cooldownSeconds, 'second')} between two runs on a node.`,
    },
    ...sectionsOf(plan, fleet).filter(({ heading }) => !REPLACED.includes(heading)),
  ]);
}
