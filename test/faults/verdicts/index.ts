import { approvalLost } from './approvals';
import type { Evidence, Verdict } from './evidence';
import { leaked } from './secrets';
import { stuck, workDoubled, workLost } from './work';
import { cutShort, misreported, ranPastFailure, ranTwice, ranUnapproved } from './writes';

const VERDICTS: Record<string, Verdict> = {
  'accepted work lost': workLost,
  'work doubled': workDoubled,
  'write run twice': ranTwice,
  'write run unapproved': ranUnapproved,
  'write run past a failure': ranPastFailure,
  'write cut short': cutShort,
  'write misreported': misreported,
  'approval lost': approvalLost,
  'run stuck': stuck,
  'secret leaked': leaked,
  'other mishap': ({ journal }) => journal.mishaps,
};

export function judge(evidence: Evidence) {
  return Object.fromEntries(Object.entries(VERDICTS).map(([name, verdict]) => [name, verdict(evidence)]));
}
