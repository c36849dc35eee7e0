import { shorten } from '../../core/common/text';

/** One part of a briefing, with its most useful items first. */
export interface Section {
  heading: string;
  items: string[];
  /** How many characters its items may take. All sections together stay near 1,200 tokens. */
  room: number;
}

/** An item is not cut shorter than this. It is left out instead. */
const SHORTEST_ITEM = 150;

/** Each item becomes one line, so that a device's or an alert's text cannot pass for a heading or another item. */
export function toText(sections: Section[]): string {
  return sections
    .filter(({ items }) => items.length > 0)
    .flatMap(({ heading, items, room }) => {
      const lines = items.map((item) => item.replace(/\s+/g, ' ').trim());
      const kept = fitted(lines, room);
      const rest = items.length - kept.length;
      return [`${heading}:`, ...kept.map((line) => `- ${line}`), ...(rest > 0 ? [`(${rest} more)`] : [])];
    })
    .join('\n');
}

/** Earlier lines may take all the room but the least that the later lines need. */
function fitted(lines: string[], room: number): string[] {
  const kept: string[] = [];
  let reserved = 0;
  for (const line of lines) {
    const least = Math.min(line.length, SHORTEST_ITEM);
    if (reserved + least > room) break;
    reserved += least;
    kept.push(line);
  }
  let spare = room - reserved;
  return kept.map((line) => {
    const least = Math.min(line.length, SHORTEST_ITEM);
    const length = Math.min(line.length, least + spare);
    spare -= length - least;
    return shorten(line, length);
  });
}
