import { Refusal } from '../../core/common/errors';
import { pluralize, shorten } from '../../core/common/text';
import type { Platform } from '../../core/platforms';

export const MAX_NODES = 50_000;
const MAX_PROBLEMS = 20;
const MAX_NOTES = 100;
const MAX_NOTE_LENGTH = 500;
const NO_ADDRESS = 'Left out, with no address';

/** One step of the way to a node, as `ProxyJump` gives it. */
export interface Hop {
  host: string;
  port?: number;
  username?: string;
}

/** A node as a file describes it. A field is undefined if the file does not give it. */
export interface InventoryEntry {
  line: number;
  name: string;
  address?: string;
  port?: number;
  platform?: Platform;
  description?: string;
  aliases?: string[];
  tags?: string[];
  /** The outermost container comes first. */
  containers?: string[];
  username?: string;
  password?: string;
  enablePassword?: string;
  legacyAlgorithms?: boolean;
  /** In the order in which they are connected to. */
  hops?: Hop[];
}

export interface Note {
  /** The first line that it applies to. */
  line: number;
  count: number;
  text: string;
}

/** Collects the errors in a file, and notes on what was not imported. Neither may quote a password. */
export class Remarks {
  private readonly problems = new Map<string, number>();
  private readonly noted = new Map<string, Note>();

  problem(line: number, text: string): void {
    this.problems.set(`line ${line}: ${shorten(text, 300)}`, line);
  }

  /** Equal notes are counted, not repeated. */
  note(line: number, text: string): void {
    const note = this.noted.get(text) ?? { line, count: 0, text: shorten(text, MAX_NOTE_LENGTH) };
    note.count++;
    this.noted.set(text, note);
  }

  /** One note lists as many of these nodes as fit, because an export may hold thousands of patch panels. */
  leaveOutWithoutAddress(line: number, name: string): void {
    const note = this.noted.get(NO_ADDRESS);
    const text = shorten(note ? `${note.text}, ${name}` : `${NO_ADDRESS}: ${name}`, MAX_NOTE_LENGTH);
    this.noted.set(NO_ADDRESS, {
      line: Math.min(line, note?.line ?? line),
      count: (note?.count ?? 0) + 1,
      text,
    });
  }

  notes(): Note[] {
    const notes = [...this.noted.values()].sort((a, b) => a.line - b.line);
    const [next, ...rest] = notes.slice(MAX_NOTES);
    if (!next) return notes;
    return [...notes.slice(0, MAX_NOTES), { line: next.line, count: rest.length + 1, text: 'Further notes' }];
  }

  refuseIfAnyProblem(): void {
    if (this.problems.size === 0) return;
    const texts = [...this.problems].sort(([, a], [, b]) => a - b).map(([text]) => text);
    const more = texts.length > MAX_PROBLEMS ? [`and ${texts.length - MAX_PROBLEMS} more`] : [];
    throw new Refusal(
      'invalid',
      ['Nothing was imported.', ...texts.slice(0, MAX_PROBLEMS), ...more].join('\n'),
    );
  }
}

/** For a fault after which the rest of the file cannot be read. */
export function refuseAt(line: number, text: string, kind: Refusal['kind'] = 'invalid'): never {
  throw new Refusal(kind, `Nothing was imported.\nline ${line}: ${shorten(text, 300)}`);
}

export function checkNodeCount(line: number, count: number): void {
  if (count > MAX_NODES)
    refuseAt(line, `a file may hold ${pluralize(MAX_NODES, 'node')} at most`, 'too-large');
}
