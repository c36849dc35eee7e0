import { Refusal } from '../../../core/common/errors';

export function* inPackets(text: string) {
  const bytes = Buffer.from(text);
  for (let start = 0; start < bytes.length; start += 509) yield bytes.subarray(start, start + 509);
}

/** For a reader that is handed parsed JSON. */
export function jsonOf(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    throw new Refusal('invalid', 'It is not JSON');
  }
}

export interface Parser {
  /** It may return or throw a Refusal. */
  read(text: string): unknown;
  /** Good input, from which all other input is made. */
  samples: string[];
  /** Input that has been slow or has overflowed the stack. */
  hard?: Stretch[];
  /** The most that it accepts, where that is too little for the usual stretches. */
  longest?: number;
  /** It keeps a library that is not linear within a budget, so only its time is judged, and not how that grows. */
  isBounded?: true;
}

export type Parsers = Record<string, Parser>;
