export const MAX_LINE_BYTES = 16 * 1024;

const LF = 0x0a;
const COUNT = /^([1-9]\d{0,6}) </;
const COUNT_BYTES = 9;

/** A longer message is cut, and ends in an ellipsis. */
export function lineOf(bytes: Buffer): string {
  if (bytes.length > MAX_LINE_BYTES) return `${bytes.toString('utf8', 0, MAX_LINE_BYTES)}…`;
  return bytes.toString('utf8', 0, bytes.findLastIndex((byte) => byte > 0x20) + 1);
}

/**
 * Splits a TCP stream into messages. As in RFC 6587, a message either starts with its length or ends with a line break.
 */
export class Framer {
  private pending: Buffer = Buffer.alloc(0);
  /** What remains to be skipped of a message that was too long: a number of bytes, or the rest of the line. */
  private excess: number | 'line' = 0;

  push(chunk: Buffer): string[] {
    const lines: string[] = [];
    let rest = this.withoutExcess(Buffer.concat([this.pending, chunk]));
    for (let frame = frameIn(rest); frame; frame = frameIn(rest)) {
      lines.push(lineOf(rest.subarray(frame.start, frame.end)));
      this.excess = frame.end ?? 'line';
      rest = this.withoutExcess(rest);
    }
    this.pending = rest;
    return lines.filter(Boolean);
  }

  /** Returns the message that the sender left unfinished, if any. */
  end(): string[] {
    return [lineOf(this.pending.subarray(countOf(this.pending)?.start))].filter(Boolean);
  }

  private withoutExcess(bytes: Buffer): Buffer {
    if (this.excess === 'line') {
      const end = lineEndIn(bytes);
      if (end === -1) return Buffer.alloc(0);
      this.excess = end + 1;
    }
    const skipped = Math.min(this.excess, bytes.length);
    this.excess -= skipped;
    return bytes.subarray(skipped);
  }
}

function countOf(bytes: Buffer): { start: number; end: number } | undefined {
  const digits = COUNT.exec(bytes.toString('latin1', 0, COUNT_BYTES))?.[1];
  return digits ? { start: digits.length + 1, end: digits.length + 1 + Number(digits) } : undefined;
}

/**
 * Finds the first message, once all of it (or all that will be kept) has arrived. Its end may be past the given bytes.
 */
function frameIn(bytes: Buffer): { start: number; end?: number } | undefined {
  const counted = countOf(bytes);
  if (counted)
    return bytes.length >= Math.min(counted.end, counted.start + MAX_LINE_BYTES + 1) ? counted : undefined;
  const end = lineEndIn(bytes);
  if (end !== -1) return { start: 0, end: end + 1 };
  return bytes.length > MAX_LINE_BYTES ? { start: 0 } : undefined;
}

/** Python's logging, among others, ends a message with NUL. */
function lineEndIn(bytes: Buffer): number {
  for (let index = 0; index < bytes.length; index++) {
    if (bytes[index] === LF || bytes[index] === 0) return index;
  }
  return -1;
}
