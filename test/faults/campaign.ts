import { unlessAborted, withTimeout } from '../../core/common/waiting';
import { inflict } from './faults';
import type { Fault } from './faults/fault';
import { PATIENCE_MS } from './moments';
import { reportOn } from './report';
import type { Rig } from './rig';
import { gatherEvidence } from './verdicts/evidence';
import { keepWorking } from './workloads';
import { keepDeciding } from './workloads/approver';

interface Plan {
  rounds: Fault[][];
  /** The kinds of job to keep going, one for each mention. */
  workloads: string[];
  onRound?(): void;
}

/** Keeps work going while the faults strike, lets it finish in peace, and judges all that the rig has seen. */
export async function runCampaign(rig: Rig, { rounds, workloads, onRound }: Plan) {
  let isOver = false;
  const leave = new AbortController();
  void keepDeciding(rig, AbortSignal.any([rig.signal, leave.signal]));
  const working = keepWorking(rig, () => !isOver, workloads);
  await unlessAborted(inflict(rig, rounds, onRound), rig.signal).catch((error: Error) =>
    rig.journal.mishaps.push(error.message),
  );
  isOver = true;
  await withTimeout(PATIENCE_MS, working);
  leave.abort();
  return reportOn(await gatherEvidence(rig));
}

/**
 * Entries are still written, but belong to no call, so nothing remembers that a call was sent.
 * Until a fault strikes, Nocturne works as before.
 */
export function takeOutLedger({ servers }: Rig) {
  return servers.administer(`
    alter table ledger alter call_id drop not null;
    create function forget_call() returns trigger language plpgsql as
      'begin new.call_id := null; return new; end';
    create trigger forget_call before insert on ledger for each row execute function forget_call()`);
}
