import { formatDuration } from '../../core/common/duration';
import { formatMoney } from '../../core/common/money';
import { pluralize } from '../../core/common/text';
import type { Handover, Item } from './schema';

/** The CLI has a handover's times as text. */
type Time = Date | string;
type Listed = { items: (Omit<Item, 'time'> & { time: Time })[]; more: boolean };
type Readable = Pick<Handover, 'cost' | 'figures'> &
  Record<'broke' | 'changed' | 'open' | 'waiting', Listed> & { since: Time };

function minuteOf(time: Time): string {
  return new Date(time).toISOString().slice(0, 16).replace('T', ' ');
}

function sectionText(heading: string, { items, more }: Listed): string {
  const lines = items.map(({ time, state, title, detail }) =>
    // A title may come from an alert, so it must not be able to start a line.
    [`- ${minuteOf(time)} [${state}] ${title}`, detail].map((text) => text.replace(/\s+/g, ' ')).join('\n  '),
  );
  return [
    `${heading}:`,
    ...(more ? ['(Older ones are left out.)'] : []),
    ...(lines.length > 0 ? lines : ['Nothing.']),
  ].join('\n');
}

function figuresText({ cost, figures }: Readable): string {
  const { proposalsAccepted: proposals, fixesVerified: fixes, secondsToDiagnosis, secondsToRepair } = figures;
  const unpriced = cost.unpricedTokens > 0 ? ' Some models have no price, so the real cost is higher.' : '';
  return [
    `Cost: ${formatMoney(cost.amount, cost.currency)} for ${pluralize(cost.tokens, 'token')}.${unpriced}`,
    proposals.of > 0 && `Proposals accepted: ${proposals.count} of ${proposals.of}.`,
    fixes.of > 0 && `Fixes verified: ${fixes.count} of ${fixes.of}.`,
    secondsToDiagnosis !== null && `Median time to diagnosis: ${formatDuration(secondsToDiagnosis)}.`,
    secondsToRepair !== null && `Median time to repair: ${formatDuration(secondsToRepair)}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** What needs the reader comes first, because a long message is cut at its end. */
export function handoverText(report: Readable): string {
  return [
    `Since ${minuteOf(report.since)}. Times are in UTC.`,
    sectionText('Waiting for you', report.waiting),
    sectionText('Still open', report.open),
    sectionText('What broke', report.broke),
    sectionText('What was changed', report.changed),
    figuresText(report),
  ].join('\n\n');
}
