import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { pluralize } from '../../core/common/text';
import { quote } from '../../core/devices/policy/verdict';
import type { Db } from '../../core/store/db';
import { restrictionsOn } from '../../engine/gate/change-policy';
import { idsOf, requireControl } from '../../engine/gate/checks';
import type { Context } from '../../engine/gate/operation';
import { type Fleet, type Group, groupsOf, hasUnreadFiles, loadFleet, variantsOf } from './fleet';
import { type ChangePlan, editsFiles, wavesOf, windowOf } from './plan';
import { procedureFor } from './procedure';
import { type Change, findChange } from './records';
import { describeSaving, sectionsOf } from './render';
import { unsavedAlarmKey } from './steps';
import { describeTimer } from './timers/render';
import { validatePlan } from './validate-plan';

export const analysis = z.object({
  blockers: z.array(z.string()).describe('Reasons why the change cannot be submitted now'),
  warnings: z.array(z.string()),
  sections: z
    .array(
      z.object({ heading: z.string(), text: z.string().optional(), lines: z.array(z.string()).optional() }),
    )
    .describe('The plan as an approver will see it'),
});
export type ChangeAnalysis = z.output<typeof analysis>;

/** Keywords of configuration lines that often affect whether a node can still be reached. */
const TOUCHES_ACCESS =
  /\b(?:shutdown|disable|vty|ssh|sshd|aaa|tacacs\w*|radius|access-(?:class|group|list)|firewall|iptables|nft|ip(?:v6)? (?:address|route)|static route|vrf|allowed vlan|netplan)\b/i;

/** Finds the blockers and risks of a plan without connecting to any node. */
export async function analyseChange({ db, actor }: Context, changeId: number): Promise<ChangeAnalysis> {
  const change = await findChange(db, actor, changeId);
  const result: ChangeAnalysis = { blockers: [], warnings: [], sections: [] };
  try {
    const fleet = await loadFleet(db, actor, change);
    result.sections = sectionsOf(change.plan, fleet, change.windowWaived);
    result.warnings = [...warningsOf(change.plan, fleet), ...(await warningsOfEstate(db, change, fleet))];
    await validatePlan(db, fleet, change.plan);
    await requireControl(db, actor, fleet.targets);
    const { barred } = await restrictionsOn(db, fleet.targets, windowOf(change.plan)?.from);
    if (barred) result.blockers.push(barred);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    result.blockers.push(error.message);
  }
  return result;
}

function warningsOf(plan: ChangePlan, fleet: Fleet): string[] {
  const [firstWave = []] = wavesOf(plan, fleet.targets);
  const window = windowOf(plan);
  const groups = groupsOf(plan, fleet).flatMap(variantsOf);
  const warnings = [
    ...groups.flatMap(warningsOfAccess),
    hasUnreadFiles(plan, fleet) && 'The files have not been read yet, so the edits may not fit them.',
    plan.preChecks.length === 0 &&
      !editsFiles(plan) &&
      'No pre-check shows that a node is in the state that the plan assumes.',
    plan.postChecks.every(({ expect }) => expect === 'succeeds') &&
      'No post-check looks at what a command prints.',
    firstWave.length > 1 &&
      `The first wave changes ${firstWave.length} nodes at once, so a fault in the plan hits them all.`,
    ...groups.flatMap(warningsOfEnding),
    window && window.until <= new Date() && 'The window has ended. If approved, the change begins at once.',
  ];
  return [...new Set(warnings.filter((warning) => typeof warning === 'string'))];
}

function warningsOfAccess(group: Group): (string | false | undefined)[] {
  const procedure = procedureFor(group);
  const risky = group.plan.commands.find((line) => TOUCHES_ACCESS.test(line));
  return [
    !procedure.timer && describeTimer(group, procedure),
    risky && `${quote(risky.trim())} may affect access to the node.`,
  ];
}

function warningsOfEnding(group: Group): (string | false)[] {
  const { plan } = group;
  const { text: saving = '' } = describeSaving(plan, procedureFor(group));
  return [
    !plan.files?.length &&
      plan.rollback.join('\n') === plan.commands.join('\n') &&
      'The rollback is the same as the commands.',
    saving.startsWith('NOT SAVED') && saving,
  ];
}

async function warningsOfEstate(db: Db, change: Change, { targets }: Fleet): Promise<string[]> {
  const nodeIds = idsOf(targets);
  const troubles = await db.all<{ trouble: string; nodeIds: number[] }>`
    select trouble, array_agg(distinct node_id) as node_ids from (
      select 'Flagged as unsaved, so saving may be refused' as trouble, object_id as node_id
      from alarms where active and key = any(${nodeIds.map(unsavedAlarmKey)})
      union all select 'An earlier write has an unknown outcome', node_id
      from ledger where state = 'unknown' and node_id = any(${nodeIds})
      union all select 'Another change is under way or scheduled', node_id
      from change_nodes join changes on changes.id = change_id
      where state = 'running' and change_id <> ${change.id} and node_id = any(${nodeIds})
    ) troubles group by trouble order by trouble`;
  return troubles.map(({ trouble, nodeIds: affected }) => {
    const names = targets.filter(({ id }) => affected.includes(id)).map(({ name }) => name);
    return `${trouble} on ${pluralize(names.length, 'node')}: ${names.join(', ')}.`;
  });
}
