import { loadApproval } from './approvals';
import type { Call } from './calls';
import type { ValidatedCall } from './checks';
import { isApprovalStillValid } from './decisions';

/**
 * Says why a call's standing approval does not cover it now, or returns undefined if it does. Nobody is asked again:
 * a call that is not covered is refused.
 */
export async function whyNotCovered(
  call: Call,
  approvalId: number,
  { context, assessment }: ValidatedCall,
): Promise<string | undefined> {
  const approval = await loadApproval(context.db, approvalId);
  if (approval?.state !== 'approved' || !(await isApprovalStillValid(context.db, approval)))
    return `Approval ${approvalId} no longer holds: it was withdrawn, or the approver's rights or the change policy have changed.`;

  const approved = new Set(approval.targets.map((target) => JSON.stringify(target)));
  const other = assessment.targets?.find((target) => !approved.has(JSON.stringify(target)));
  if (other) return `The name, address, login or platform of ${other.name} is not the one that was approved.`;

  const check = context.features.find(({ checkStandingCall }) => checkStandingCall)?.checkStandingCall;
  return check ? check(context.db, call) : 'No feature knows what this approval covers.';
}
