import { setTimeout as sleep } from 'node:timers/promises';
import type { Rig } from '../rig';
import { SECRETS } from '../rig/secrets';

const POLL_MS = 400;

/** The person on call. They take a moment over each approval, so that faults also find some pending. */
export async function keepDeciding({ api, dice, journal, moments }: Rig, signal: AbortSignal) {
  async function decide(approval: { id: number; command: string }) {
    const write = journal.writeIn(approval.command);
    if (!write) throw new Error(`Approval ${approval.id} is for nothing that was asked: ${approval.command}`);
    await sleep(dice.for(write.mark).between(0, 1000), undefined, { signal });

    if (write.verdict === 'approve') write.releasedAt ??= Date.now();
    const reason = `Checked with password=${SECRETS.inDecisions}`;
    await api.callAt('decision', `${write.verdict}-call`, { id: approval.id, reason });
    write.approvalIds.push(approval.id);
    moments.pass('decided', approval.command);
  }

  const noteFailure = (error: Error) => signal.aborted || journal.mishaps.push(error.message);
  const seen = new Set<number>();
  while (await sleep(POLL_MS, true, { signal }).catch(() => false)) {
    const pending = await api
      .list('list-approvals', { state: 'pending' })
      .catch((error) => void noteFailure(error));
    for (const approval of (pending ?? []).filter(({ id }) => !seen.has(id))) {
      seen.add(approval.id);
      decide(approval).catch(noteFailure);
    }
  }
}
