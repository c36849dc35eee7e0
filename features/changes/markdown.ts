import { bullets, fenced, plain } from '../../core/common/markdown';
import type { Context } from '../../engine/gate/operation';
import { analyseChange } from './analysis';
import type { CheckResult } from './checks';
import { type ChangeDetail, getChange, getNodeRecords, type NodeRecord } from './views';

/** The plan, and the record of each node that was begun. */
export async function exportChange(context: Context, changeId: number): Promise<string> {
  const change = await getChange(context.db, context.actor, changeId);
  const { sections, warnings, blockers } = await analyseChange(context, changeId);
  const remarks = change.state === 'draft' || sections.length === 0 ? [...blockers, ...warnings] : [];
  const parts = [
    `# Change ${change.id}: ${plain(change.title)}`,
    bullets(factsOf(change)),
    plain(change.plan.description),
    remarks.length > 0 && `## Warnings\n\n${bullets(remarks)}`,
    ...sections.flatMap(({ heading, text, lines }) => [
      `## ${heading}`,
      text && plain(text),
      lines && fenced(lines.join('\n')),
    ]),
    // The nodes were deleted, so only the plan as it was written can be shown.
    sections.length === 0 && fenced(JSON.stringify(change.plan, null, 2), 'json'),
    ...(await getNodeRecords(context, changeId)).flatMap(recordOf),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function factsOf({ state, author, approval, stopReason, createdAt, endedAt }: ChangeDetail): string[] {
  const facts = [
    `State: ${state}${stopReason ? `. ${stopReason}` : ''}`,
    `Drafted by ${author} at ${createdAt.toISOString()}`,
    approval?.decider && `Approval ${approval.id}: ${approval.state} by ${approval.decider}`,
    endedAt && `Ended at ${endedAt.toISOString()}`,
  ];
  return facts.filter((fact) => typeof fact === 'string');
}

function recordOf(node: NodeRecord): (string | false | null)[] {
  const checks = (heading: string, results: CheckResult[]): string | false =>
    results.length > 0 &&
    `### ${heading}\n\n${bullets(results.map(({ check, passed }) => `${passed ? 'Passed' : 'FAILED'}: ${check}`))}`;
  const sent = node.sent.map(({ phase, state, sentAt }) => `${sentAt.toISOString()} ${phase}: ${state}`);
  return [
    `## ${plain(node.name)}: ${node.state}`,
    plain([node.problem, node.note].filter(Boolean).join(' ')),
    checks('Pre-checks', node.preChecks),
    sent.length > 0 && `### Sent\n\n${bullets(sent)}`,
    checks('Post-checks', node.postChecks),
    node.diff && `### Diff\n\n${fenced(node.diff, 'diff')}`,
    node.alsoChanged?.length ? `### Also changed\n\n${bullets(node.alsoChanged)}` : null,
    node.leftover && `### Left over\n\n${fenced(node.leftover, 'diff')}`,
  ];
}
