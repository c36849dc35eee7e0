import { counted, shorten } from '../../core/common/text';
import { exactLines, hasUnusualCharacters } from '../../core/common/visible';
import type { questionView } from '../../core/control/runs/questions';
import type { approvalDetail, approvalView } from '../../core/gate/approval-views';
import { formatDetails } from '../client';
import { filled, type Reply, timeLeft } from './common';

export type Approval = Reply<typeof approvalView> & Partial<Reply<typeof approvalDetail>>;
export type Question = Reply<typeof questionView>;

export function actionOf({ command, function: name, arguments: input }: Approval): string {
  return command ?? `${name} ${JSON.stringify(input)}`;
}

export function describeApproval(approval: Approval): string {
  const { id, state, command, targets, evidence = [], evidenceLeftOut } = approval;
  const { command: _, ...otherArguments } = approval.arguments;
  const warnings = [...approval.warnings];
  if (hasUnusualCharacters(command ?? ''))
    warnings.push('The command holds unusual characters, shown as \\uXXXX.');

  return formatDetails(
    approval,
    filled(approval, [
      [
        'Approval',
        () => `${id}, ${state}${state === 'pending' ? `, ${timeLeft(approval.expiresAt)} left` : ''}`,
      ],
      ['Command', () => command && exactLines(command)],
      ['Targets', () => targets.map(({ name, endpoint = '' }) => `${name}  ${endpoint}`.trim()).join('\n')],
      ['Call', () => `${approval.function} ${JSON.stringify(command ? otherArguments : approval.arguments)}`],
      ['Reason', () => [approval.class, approval.reason].filter(Boolean).join(': ')],
      ['WARNING', () => warnings.join('\n')],
      ['Asked by', () => `${approval.requester}, in run ${approval.runId}`],
      [
        'Proposal',
        () => (approval.proposal ? 'No run waits. Approving starts a task that makes this call.' : ''),
      ],
      ['Model says', () => approval.rationale],
      [
        'Looked at',
        () => evidence.map((call) => `call ${call.id}: ${shorten(describeCall(call), 200)}`).join('\n'),
      ],
      [
        'Not listed',
        () =>
          evidenceLeftOut
            ? `${counted(evidenceLeftOut, 'earlier call')}: nocturne run show ${approval.runId}`
            : '',
      ],
      'decider',
      'decisionReason',
      'decidedAt',
    ]),
  );
}

export function howToDecide({ id }: Approval): string {
  return `To allow it:   nocturne approval approve ${id}\nTo refuse it:  nocturne approval reject ${id} --reason "…"`;
}

/** On one line. */
export function describeCall({ name, arguments: input }: { name: string; arguments: object }): string {
  return `${name} ${JSON.stringify(input)}`;
}

export function describeQuestion(question: Question): string {
  const { id, text, options, expiresAt } = question;
  const details = formatDetails(question, [
    ['Question', () => `${id}, ${timeLeft(expiresAt)} left`],
    ['Text', () => text],
    ['Answers', () => options.join('\n') || 'any text'],
  ]);
  return `${details}\n\nTo answer it:  nocturne question answer ${id} "…"`;
}
