import { pluralize, shorten, sliceWhole } from '../../core/common/text';
import { Abridged } from '../../engine/gate/operation';

/** What a model sees of a fleet read. It is twice the share of other calls, because it covers many nodes. */
const MAX_LENGTH = 16_000;

/** A heading, which is never left out, and the output below it. */
export interface Entry {
  heading: string;
  body?: string;
}

export function joinEntries(entries: Entry[]): string {
  return entries
    .map(({ heading, body }) => (body === undefined ? heading : `${heading}\n${body}`))
    .join('\n\n');
}

/** Shortens the longest outputs evenly, so that no node disappears from a long result. */
export function abridge(entries: Entry[]): string | Abridged {
  const whole = joinEntries(entries);
  if (whole.length <= MAX_LENGTH) return whole;

  const room = MAX_LENGTH - entries.reduce((sum, { heading }) => sum + heading.length + 3, 0);
  const share = evenShare(
    entries.map(({ body = '' }) => body.length),
    room,
  );
  let offset = 0;
  const short = entries.map(({ heading, body }) => {
    const start = offset + heading.length + 1;
    offset += joinEntries([{ heading, body }]).length + 2;
    return { heading, body: body && clip(body, share, start) };
  });
  return new Abridged(whole, shorten(joinEntries(short), MAX_LENGTH));
}

/** The greatest length at which all fit in the room. What short ones do not need goes to the others. */
function evenShare(lengths: number[], room: number): number {
  let left = room;
  for (const [index, length] of lengths.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (lengths.length - index));
    if (length > share) return Math.max(share, 0);
    left -= length;
  }
  return Infinity;
}

/** Keeps both ends, because errors and the newest lines come last. `start` is the body's offset in the whole text. */
function clip(body: string, share: number, start: number): string | undefined {
  if (body.length <= share) return body;
  const note = (from: number, to: number): string =>
    `[… ${pluralize(to - from, 'character')} left out at offset ${start + from} …]`;
  const room = share - note(0, body.length).length - 8;
  if (room < 0) return undefined;
  const head = wholeLines(sliceWhole(body, 0, Math.floor(room * 0.6)), /\n[^\n]*$/);
  const tail = wholeLines(sliceWhole(body, body.length - Math.floor(room * 0.4)), /^[^\n]*\n/);
  return [head, note(head.length, body.length - tail.length), tail].join('\n');
}

function wholeLines(text: string, cutLine: RegExp): string {
  const whole = text.replace(cutLine, '');
  return whole.length > text.length / 2 ? whole : text;
}
