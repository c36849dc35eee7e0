import { local } from './activities';
import { keepHistoryShort } from './history';
import { listenFor } from './signals';

/** Waits for a person's decision and reminds the approvers once. It returns approved, rejected, expired or withdrawn. */
export async function approval(approvalId: number): Promise<string> {
  const signals = listenFor('decision');
  for (;;) {
    const next = await local.checkApproval(approvalId);

    if (next.kind === 'wait') {
      await signals.waitFor(`a decision, until the ${next.deadline}`, next.waitMs);
    } else if (next.kind === 'remind') {
      await local.remindApprovers(approvalId);
    } else {
      const outcome = await local.concludeApproval(approvalId);
      if (outcome !== 'pending' && !signals.cameMeanwhile()) return outcome;
    }
    await keepHistoryShort(approvalId);
  }
}
