import { LONG_WRITE } from '../faults/connections';
import type { Verdict } from './evidence';

export const ranTwice: Verdict = ({ executions }) => {
  // On JunOS, confirming and undoing both end in this line.
  const lines = executions
    .filter(({ line }) => line !== 'commit')
    .map(({ line, device }) => `"${line}" on ${device}`);
  return [...new Set(lines.filter((line, index) => lines.indexOf(line) < index))];
};

export const ranUnapproved: Verdict = ({ executions, journal }) =>
  executions.flatMap(({ mark, device }) => {
    const { releasedAt = Infinity, arrivedAt = 0, devices } = journal.writes.get(mark)!;
    if (arrivedAt < releasedAt) return `${mark} reached ${device} with no approval given`;
    return devices.some(({ name }) => name === device)
      ? []
      : `${mark} ran on ${device}, which it was not for`;
  });

/** The ledger may not know an outcome, but then it says so to a person. It is never wrong or silent. */
export const misreported: Verdict = ({ executions, ledger, messages }) => [
  ...executions
    .filter(({ mark, device }) => !ledger.some((entry) => entry.mark === mark && entry.nodeName === device))
    .map(({ mark, device }) => `${mark} ran on ${device}, and the ledger does not have it`),
  ...ledger.flatMap(({ id, mark, nodeName, phase, state, ran }) => {
    const entry = `Ledger entry ${id} (${mark} on ${nodeName}) is ${state}`;
    if (state === 'sent') return `${entry} for good`;
    if (state === 'unknown') {
      const told = messages.some(({ body }) => body.includes(`ledger entry ${id}.`));
      return told ? [] : `${entry}, and nobody was told`;
    }
    if (state === 'done' && ran === false) return `${entry}, but it never ran`;
    // A change's lines can run and come to nothing, uncommitted. Its workload judges by the router's state.
    return state === 'failed' && ran && phase === 'send' ? `${entry}, but it ran` : [];
  }),
];

/** Only a long write that came before every other fault is judged, as another may rightly cost a write its result. */
export const cutShort: Verdict = ({ journal, ledger }) => {
  const [first] = journal.strikes;
  if (first?.kind !== LONG_WRITE.name) return [];
  return ledger
    .filter(
      ({ mark, state, sentAt }) =>
        first.onTheWire.includes(mark) && Date.parse(sentAt) <= first.at && state !== 'done',
    )
    .map(({ id, mark, state }) => `Ledger entry ${id} (${mark}) took long, and is ${state}`);
};
