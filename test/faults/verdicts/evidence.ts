import { markIn } from '../journal';
import type { Rig } from '../rig';

export type Evidence = Awaited<ReturnType<typeof gatherEvidence>>;

/** Returns what breaks one promise. */
export type Verdict = (evidence: Evidence) => string[];

const KINDS = ['task', 'chat', 'operator', 'change', 'playbook'] as const;

/** The devices' own logs, and Nocturne's account as the API gives it. */
export async function gatherEvidence(rig: Rig) {
  const { api, devices, journal } = rig;
  const executions = devices.flatMap(({ name, log, markOf }) =>
    log.filter(markOf).map((line) => ({ mark: markOf(line)!, device: name, line })),
  );
  const ledger = (await api.list('list-ledger')).map((entry) => {
    const ownMark = markIn(entry.command);
    const mark = ownMark ?? devices.find(({ name }) => name === entry.nodeName)?.reservedFor;
    // Undefined for the phases of a change that have no mark of their own.
    const ran =
      ownMark && executions.some(({ device, line }) => device === entry.nodeName && markIn(line) === mark);
    return { ...entry, mark, ran };
  });
  const stored: string[] = [];
  for (const kind of KINDS)
    stored.push(...(await api.list(`list-${kind}s`)).map(({ id }) => `${kind} ${id}`));

  return {
    rig,
    journal,
    writes: [...journal.writes.values()],
    executions,
    ledger,
    stored,
    approvals: await api.list('list-approvals'),
    runs: await api.list('list-runs'),
    messages: await api.list('list-messages'),
  };
}
