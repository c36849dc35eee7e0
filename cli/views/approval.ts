import type { ItemOf, ReplyOf } from '../../client';
import { escapeCommandLines, hasUnusualCharacters } from '../../core/common/escape';
import { pluralize, shorten } from '../../core/common/text';
import { formatDetails } from '../client';
import { nonEmptyColumns, timeLeft } from './common';

export type ApprovalJson = ItemOf<'list-approvals'> & Partial<ReplyOf<'get-approval'>>;
export type QuestionJson = ItemOf<'list-questions'>;

export function approvalActionOf({ command, function: name, arguments: input }: ApprovalJson): string {
  return command ?? `${name} ${JSON.stringify(input)}`;
}

export function describeApproval(approval: ApprovalJson): string {
  const { id, state, command, targets, groupIds, outcome, evidence = [], evidenceLeftOut } = approval;
  const { command: _, ...otherArguments } = approval.arguments;
  const warnings = [...approval.warnings];
  if (hasUnusualCharacters(command ?? ''))
    warnings.push('The command holds unusual characters, shown as \\uXXXX.');

  return formatDetails(
    approval,
    nonEmptyColumns(approval, [
      [
        'Approval',
        () => `${id}, ${state}${state === 'pending' ? `, ${timeLeft(approval.expiresAt)} left` : ''}`,
      ],
      [
        'Step',
        () =>
          groupIds.length > 0 ? `${groupIds.indexOf(id) + 1} of ${groupIds.length}, decided together` : '',
      ],
      ['Outcome', () => outcome && `${outcome.state.replace('-', ' ')}. ${outcome.summary}`],
      ['Made in', () => (outcome?.runId && outcome.runId !== approval.runId ? `run ${outcome.runId}` : '')],
      ['Command', () => command && escapeCommandLines(command)],
      ['Targets', () => targets.map(({ name, endpoint = '' }) => `${name}  ${endpoint}`.trim()).join('\n')],
      ['Call', () => `${approval.function} ${JSON.stringify(command ? otherArguments : approval.arguments)}`],
      ['Reason', () => [approval.class, approval.reason].filter(Boolean).join(': ')],
      ['WARNING', () => warnings.join('\n')],
      ['Asked by', () => `${approval.requester}, in run ${approval.runId}`],
      [
        'Proposal',
        () => (approval.proposal ? 'No run waits. Approving starts a task that makes this call.' : ''),
      ],
      ['Alarm', () => approval.summary?.alarm],
      ['Model says', () => approval.rationale],
      ['Evidence', () => approval.summary?.evidence],
      ['Last time', () => approval.summary?.lastTime],
      [
        'Looked at',
        () => evidence.map((call) => `call ${call.id}: ${shorten(describeCall(call), 200)}`).join('\n'),
      ],
      [
        'Not listed',
        () =>
          evidenceLeftOut
            ? `${pluralize(evidenceLeftOut, 'earlier call')}: nocturne run show ${approval.runId}`
            : '',
      ],
      'decider',
      'decisionReason',
      'decidedAt',
    ]),
  );
}

export function howToDecide({ id, groupIds }: ApprovalJson): string {
  return `To allow it:   nocturne approval approve ${groupIds.join(',') || id}\nTo refuse it:  nocturne approval reject ${id} --reason "…"`;
}

/** On one line. */
export function describeCall({ name, arguments: input }: { name: string; arguments: object }): string {
  return `${name} ${JSON.stringify(input)}`;
}

export function describeQuestion(question: QuestionJson): string {
  const { id, text, options, expiresAt } = question;
  const details = formatDetails(question, [
    ['Question', () => `${id}, ${timeLeft(expiresAt)} left`],
    ['Text', () => text],
    ['Answers', () => options.join('\n') || 'any text'],
  ]);
  return `${details}\n\nTo answer it:  nocturne question answer ${id} "…"`;
}
