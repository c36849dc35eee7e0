import { pluralize, shorten } from '../../core/common/text';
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

function clip(body: string, share: number, start: number): string | undefined {
  if (body.length <= share) return body;
  const note = (kept: number): string =>
    `[${pluralize(body.length - kept, 'character')} more at offset ${start + kept}]`;
  const length = share - note(0).length - 4;
  if (length < 0) return undefined;
  const kept = body.lastIndexOf('\n', length) + 1;
  return kept > length / 2
    ? body.slice(0, kept) + note(kept)
    : `${shorten(body, length + 1)}\n${note(length)}`;
}
