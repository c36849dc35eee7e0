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

/** A write in waves reaches a node only if it has run and succeeded on every node of the waves before. */
export const ranPastFailure: Verdict = ({ approvals, executions, journal, ledger }) =>
  approvals.flatMap(({ command, targets }) => {
    const { mark, failsOn } = journal.writeIn(command) ?? {};
    const hasRun = ({ name }) => executions.some((one) => one.mark === mark && one.device === name);
    const isDone = ({ name }) =>
      ledger.some((entry) => entry.mark === mark && entry.nodeName === name && entry.state === 'done');
    const inWaves = targets.filter(({ wave }) => wave).toSorted((a, b) => a.wave - b.wave);
    const obstacle = inWaves.find((node) => node.name === failsOn || !hasRun(node) || !isDone(node));
    return inWaves
      .filter((node) => obstacle && node.wave > obstacle.wave && hasRun(node))
      .map(({ name }) => `${mark} ran on ${name}, though it had not succeeded on ${obstacle.name}`);
  });

/** The ledger may not know an outcome, but then it says so to a person. It is never wrong or silent. */
export const misreported: Verdict = ({ executions, journal, ledger, messages }) => [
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
    if (journal.writes.get(mark)?.failsOn === nodeName)
      return state === 'done' ? `${entry}, but it failed` : [];
    // A change's lines can run and come to nothing, uncommitted. Its workload judges by the router's state.
    return state === 'failed' && ran && phase === 'send' ? `${entry}, but it ran` : [];
  }),
];

/** Only a long write that came before every other fault is judged, as another may rightly cost a write its result. */
export const cutShort: Verdict = ({ journal, ledger }) => {
  const [first] = journal.strikes;
  if (first?.kind !== LONG_WRITE.name) return [];
  return ledger
    .filter(({ mark, nodeName }) => journal.writes.get(mark)?.failsOn !== nodeName)
    .filter(
      ({ mark, state, sentAt }) =>
        first.onTheWire.includes(mark) && Date.parse(sentAt) <= first.at && state !== 'done',
    )
    .map(({ id, mark, state }) => `Ledger entry ${id} (${mark}) took long, and is ${state}`);
};
