import { z } from 'zod';
import { byId, id } from '../../core/common/schemas';
import { pageOf } from '../../core/store/page';
import {
  approvalDetail,
  approvalFilter,
  approvalView,
  getApproval,
  getApprovalGroup,
  listApprovals,
} from '../../engine/gate/approval-views';
import { type Decision, decide } from '../../engine/gate/decisions';
import { type Context, defineOperation } from '../../engine/gate/operation';
import { answerQuestion, listQuestions, questionFilter, questionView } from '../../engine/runs/questions';

const remarks = z.object({
  reason: z.string().trim().max(2000).optional(),
  ticket: z
    .string()
    .trim()
    .min(1)
    .max(100)
    .optional()
    .describe('A ticket number, if the change policy requires one'),
});

async function decideAll(
  { db, actor, redact }: Context,
  ids: number[],
  { state, reason, ticket }: Decision,
): Promise<void> {
  const decision = {
    state,
    reason: reason ? await redact(reason) : undefined,
    ticket: ticket && (await redact(ticket)),
  };
  for (const approvalId of new Set(ids.toSorted((a, b) => a - b)))
    await decide(db, actor, approvalId, decision);
}

// The right to decide depends on the approval, so `decide` checks it.
function decision<Verb extends string>(verb: Verb, state: Decision['state'], description: string) {
  return defineOperation({
    name: `${verb}-call`,
    description,
    route: { method: 'POST', path: `/v1/approvals/:id/${verb}` },
    right: 'signed-in',
    input: remarks.extend(byId.shape),
    output: approvalDetail,
    async handler(context, { id: approvalId, ...rest }) {
      await decideAll(context, [approvalId], { state, ...rest });
      return getApproval(context.db, context.actor, approvalId);
    },
  });
}

export const operations = [
  defineOperation({
    name: 'list-approvals',
    description: 'Approvals that you asked for or could give, newest first',
    route: { method: 'GET', path: '/v1/approvals' },
    right: 'signed-in',
    input: approvalFilter,
    output: pageOf(approvalView),
    handler: ({ db, actor }, filter) => listApprovals(db, actor, filter),
  }),
  defineOperation({
    name: 'get-approval',
    description: 'The exact call that an approval covers, and the evidence behind it',
    route: { method: 'GET', path: '/v1/approvals/:id' },
    right: 'signed-in',
    input: byId,
    output: approvalDetail,
    handler: ({ db, actor }, { id }) => getApproval(db, actor, id),
  }),
  defineOperation({
    name: 'list-approval-group',
    description: 'An approval with the other proposals of its reply, in the order in which they run',
    route: { method: 'GET', path: '/v1/approvals/:id/group' },
    right: 'signed-in',
    input: byId,
    output: pageOf(approvalDetail),
    handler: async ({ db, actor }, { id }) => ({ items: await getApprovalGroup(db, actor, id), next: null }),
  }),
  decision('approve', 'approved', 'Allow this exact call, once'),
  decision('reject', 'rejected', 'Refuse the call. The model reads the reason'),
  defineOperation({
    name: 'approve-calls',
    description:
      'Approve several calls, all or none. Each id must be listed, so that nothing is approved unseen',
    route: { method: 'POST', path: '/v1/approvals/approve' },
    right: 'signed-in',
    input: remarks.extend({ ids: z.array(id).min(1).max(100) }),
    output: z.void(),
    handler: (context, { ids, ...rest }) => decideAll(context, ids, { state: 'approved', ...rest }),
  }),
  defineOperation({
    name: 'list-questions',
    description: 'Questions that your runs have asked you, newest first',
    route: { method: 'GET', path: '/v1/questions' },
    right: 'use-assistant',
    input: questionFilter,
    output: pageOf(questionView),
    handler: ({ db, actor }, filter) => listQuestions(db, actor, filter),
  }),
  defineOperation({
    name: 'answer-question',
    description: 'Answer a question, so that its run goes on',
    route: { method: 'POST', path: '/v1/questions/:id/answer' },
    right: 'use-assistant',
    input: byId.extend({
      answer: z.string().trim().min(1).max(8000).nullable().describe('Null declines to answer'),
    }),
    output: z.void(),
    handler: (context, { id, answer }) => answerQuestion(context, id, answer),
  }),
];
