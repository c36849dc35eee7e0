import { z } from 'zod';
import { Refusal } from '../../core/common/errors';
import { escapeCommandLines } from '../../core/common/escape';
import type { approvalDetail } from '../../engine/gate/approval-views';
import type { Context } from '../../engine/gate/operation';
import type { RunSummary } from '../../engine/loop/run-views';
import type { Question } from '../../engine/runs/questions';
import { nxaiLiteral } from './literal';
import { call, callForAll } from './translate';

type Approval = z.output<typeof approvalDetail>;

// The third kind, confirm/cancel, is never used: both of its answers begin with `c`, which confirms.
const APPROVE_OR_REJECT = 0;
const YES_OR_NO = 1;

export const pendingQuestion = z.object({
  id: z.int().describe("Twice an approval's id, or twice a question's plus one"),
  type: z.enum(['confirmation', 'multipleChoice']),
  text: z.string(),
  context: z.string(),
  confirmationType: z.int().optional(),
  options: z.array(z.string()).optional(),
  expiresAt: z.int().describe('Unix seconds'),
});
type PendingQuestion = z.output<typeof pendingQuestion>;

export const answer = z.object({
  questionId: z.int(),
  positive: z.boolean().default(false),
  selectedOption: z.int().default(-1),
});
type Answer = z.output<typeof answer>;

const idOfApproval = ({ id }: Approval): number => 2 * id;
const idOfQuestion = ({ id }: Question): number => 2 * id + 1;
const unixSeconds = (time: Date): number => Math.floor(time.getTime() / 1000);

/** Returns the next approval or question that the run is waiting for. */
export async function nextQuestion(context: Context, run: RunSummary): Promise<PendingQuestion | null> {
  const [approval] = await openApprovals(context, run);
  if (approval) return fromApproval(approval);
  const [question] = await openQuestions(context, run);
  return question ? fromQuestion(question) : null;
}

/** An id that this run does not wait for is ignored, as NetXMS ignores it. */
export async function giveAnswer(context: Context, run: RunSummary, given: Answer): Promise<void> {
  const approvals = await openApprovals(context, run);
  const approval = approvals.find((candidate) => idOfApproval(candidate) === given.questionId);
  if (approval && given.positive) await approve(context, approval);
  if (approval && !given.positive) await call(context, 'reject-call', { id: approval.id });

  const questions = await openQuestions(context, run);
  const question = questions.find((candidate) => idOfQuestion(candidate) === given.questionId);
  if (question) await answerQuestion(context, question, given);
}

async function openApprovals(context: Context, { approvalIds }: RunSummary): Promise<Approval[]> {
  const approvals: Approval[] = [];
  for (const id of approvalIds) approvals.push(await call(context, 'get-approval', { id }));
  return approvals.filter(
    ({ state, expiresAt, firstApprover, policy }) =>
      state === 'pending' &&
      expiresAt > new Date() &&
      !(policy.needsSecondApprover && firstApprover === context.actor.name),
  );
}

async function openQuestions(context: Context, { questionIds }: RunSummary): Promise<Question[]> {
  if (questionIds.length === 0) return [];
  const pending = await callForAll<Question>(context, 'list-questions', { state: 'pending' });
  return pending.filter(({ id }) => questionIds.includes(id)).reverse();
}

async function approve(context: Context, { id }: Approval): Promise<void> {
  await call(context, 'approve-call', { id }).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    const advice = `Reject it here, or have approval ${id} decided in the console or with "nocturne approval".`;
    throw new Refusal(error.kind, `${error.message.replace(/\.$/, '')}. ${advice}`);
  });
}

function answerQuestion(context: Context, question: Question, given: Answer): Promise<void> {
  const { id, type, options } = question;
  if (type === 'confirmation')
    return call(context, 'answer-question', { id, answer: given.positive ? 'yes' : 'no' });
  if (!given.positive) return call(context, 'answer-question', { id, answer: null });
  const chosen = options[given.selectedOption];
  if (!chosen) throw new Refusal('invalid', `selectedOption: expected 0 to ${options.length - 1}`);
  return call(context, 'answer-question', { id, answer: chosen });
}

function fromApproval(approval: Approval): PendingQuestion {
  const { id, command, targets, reason, warnings, policy, ticket } = approval;
  const { command: _, ...otherArguments } = approval.arguments;
  const lines = [
    `Approval ${id}: ${approval.function} ${command ? JSON.stringify(otherArguments) : ''}`,
    ...targets.map(({ name, endpoint = '' }) => `Target: ${name}  ${endpoint}`),
    `Class: ${[approval.class, reason].filter(Boolean).join(': ')}`,
    ...warnings.map((warning) => `WARNING: ${warning}`),
    ...(policy.barred ? [policy.barred] : []),
    ...(policy.needsTicket && !ticket ? ['It needs a ticket number, which nxai cannot send.'] : []),
    ...(policy.needsSecondApprover ? ['It needs two approvers.'] : []),
  ];
  return {
    id: idOfApproval(approval),
    type: 'confirmation',
    confirmationType: APPROVE_OR_REJECT,
    text: nxaiLiteral(lines.map(oneLine).join('\n')),
    context: nxaiLiteral(escapeCommandLines(command ?? JSON.stringify(approval.arguments))),
    expiresAt: unixSeconds(approval.expiresAt),
  };
}

function fromQuestion(question: Question): PendingQuestion {
  const common = {
    id: idOfQuestion(question),
    text: nxaiLiteral(question.text),
    context: '',
    expiresAt: unixSeconds(question.expiresAt),
  };
  if (question.type === 'confirmation')
    return { ...common, type: 'confirmation', confirmationType: YES_OR_NO };
  return { ...common, type: 'multipleChoice', options: question.options.map(oneLine).map(nxaiLiteral) };
}

/** Escapes line breaks, so that a value cannot look like another line of the question. */
function oneLine(text: string): string {
  return text.replaceAll('\n', '\\n').trimEnd();
}
