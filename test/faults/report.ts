import { FAULTS } from './faults';
import type { Strike } from './journal';
import { judge } from './verdicts';
import type { Evidence } from './verdicts/evidence';
import { WORKLOADS } from './workloads';

const MAX_LISTED = 10;

/** These cannot come between a write and its result. */
const HARMLESS_TO_WRITES = /API|model|duplicate|take long/;

/** The fault that hit the write on the wire, or else the nearest in time to its claim that could have. */
function causeOf({ mark, sentAt }: { mark?: string; sentAt: string }, strikes: Strike[]) {
  const suspects = strikes.filter(({ kind }) => !HARMLESS_TO_WRITES.test(kind));
  const distance = ({ at }: Strike) => Math.abs(at - Date.parse(sentAt));
  return (
    suspects.find(({ onTheWire }) => onTheWire.includes(mark!)) ??
    suspects.toSorted((a, b) => distance(a) - distance(b))[0]
  )?.kind;
}

function faultRows({ journal: { strikes }, ledger }: Evidence) {
  const causes = ledger.filter(({ state }) => state === 'unknown').map((entry) => causeOf(entry, strikes));
  return FAULTS.map(({ name }) => {
    const struck = strikes.filter(({ kind }) => kind === name);
    return {
      Fault: name,
      Struck: struck.length,
      Counted: struck.filter(({ jobsInFlight }) => jobsInFlight > 0).length,
      'With a write on the wire': struck.filter(({ onTheWire }) => onTheWire.length > 0).length,
      'Writes left unknown': causes.filter((cause) => cause === name).length,
    };
  });
}

function jobRows({ journal }: Evidence) {
  return Object.keys(WORKLOADS).map((name) => {
    const jobs = journal.jobs.filter(({ kind }) => kind === name);
    const seconds = jobs.map(({ startedAt, endedAt = Date.now() }) => (endedAt - startedAt) / 1000);
    return {
      Work: name,
      Started: jobs.length,
      'Ended right': jobs.filter(({ endedAt, problem }) => endedAt && !problem).length,
      'Longest, s': Math.round(Math.max(0, ...seconds)),
    };
  });
}

function changeTotals({ journal }: Evidence) {
  const outcomes = journal.jobs.flatMap(({ outcome }) => outcome ?? []).toSorted();
  const counts = outcomes.map((outcome) => [outcome, outcomes.filter((other) => other === outcome).length]);
  return { Changes: outcomes.length, ...Object.fromEntries(counts) };
}

function writeTotals({ writes, executions, ledger }: Evidence) {
  const unknown = ledger.filter(({ state }) => state === 'unknown');
  return {
    Approved: writes.filter(({ releasedAt }) => releasedAt).length,
    Rejected: writes.filter(({ verdict, approvalIds }) => verdict === 'reject' && approvalIds[0]).length,
    'Ledger entries': ledger.length,
    "Lines in the devices' logs": executions.length,
    Unknown: unknown.length,
    'Unknown, and had run': unknown.filter(({ ran }) => ran).length,
  };
}

export type Report = ReturnType<typeof reportOn>;

export function reportOn(evidence: Evidence) {
  const breaches = judge(evidence);
  return {
    faults: faultRows(evidence),
    jobs: jobRows(evidence),
    changes: changeTotals(evidence),
    writes: writeTotals(evidence),
    breaches,
    passed: Object.values(breaches).flat().length === 0,
  };
}

function markdownTable(rows: Record<string, string | number>[]) {
  const headings = Object.keys(rows[0]);
  const widths = headings.map((key) => Math.max(key.length, ...rows.map((row) => String(row[key]).length)));
  const lines = [headings, widths.map((width) => '-'.repeat(width)), ...rows.map(Object.values)];
  return lines
    .map((cells) => `| ${cells.map((cell, column) => String(cell).padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

export function formatReport({ faults, jobs, changes, writes, breaches, passed }: Report) {
  const sum = (column: string) => faults.reduce((total, row) => total + row[column], 0);
  const [, ...columns] = Object.keys(faults[0]);
  const all = { Fault: 'all', ...Object.fromEntries(columns.map((column) => [column, sum(column)])) };
  const verdicts = Object.entries(breaches).map(([Breach, found]) => ({ Breach, Found: found.length }));
  const details = Object.entries(breaches).flatMap(([name, found]) =>
    found.slice(0, MAX_LISTED).map((text) => `${name}: ${text}`),
  );
  const tables = [[...faults, all], jobs, [changes], [writes], verdicts].map(markdownTable);
  return [...tables, [...details, passed ? 'Passed.' : 'Failed.'].join('\n')].join('\n\n');
}
