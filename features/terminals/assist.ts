import { pluralize } from '../../core/common/text';
import { withDeadline } from '../../core/common/waiting';
import type { Db } from '../../core/store/db';
import { json } from '../../core/store/sql';
import type { Pane } from './pane';
import type { Mark, ServerMessage } from './protocol';
import { type Redact, redactLines } from './redacted';
import {
  answerRequest,
  isStillAsked,
  type TerminalAnswer,
  type TerminalRequest,
  type TypeRequest,
} from './requests';
import { recordFocus } from './terminals';
import { typeLines } from './typist';

export interface HeldTerminal {
  id: number;
  db: Db;
  pane: Pane;
  redact: Redact;
  /** Aborts when the terminal closes. */
  signal: AbortSignal;
  tell(message: ServerMessage): void;
}

const done = (text: string): TerminalAnswer => ({ outcome: 'done', text });

/** Runs the assistant's terminal functions in the process that holds the terminal. */
export class Assistance {
  private turns: Promise<unknown> = Promise.resolve();
  private published = '';

  constructor(private readonly held: HeldTerminal) {}

  /**
   * Stores the terminal's state for the gate. It waits for a running command, so that calls made together can queue.
   */
  publishStanding(): Promise<void> {
    return this.inTurn(() => this.storeStanding());
  }

  async serve(requestId: number, request: TerminalRequest): Promise<void> {
    const { db, id } = this.held;
    await answerRequest(db, id, requestId, await this.answer(requestId, request));
  }

  private async answer(requestId: number, request: TerminalRequest): Promise<TerminalAnswer> {
    const { db, id, tell } = this.held;
    if (request.kind === 'type') return this.type(requestId, request);
    if (request.kind === 'read') return done(page(await this.scrollback(), request));
    if (request.kind === 'highlight') return this.highlight(request.marks);
    await recordFocus(db, id);
    tell({ type: 'focus' });
    return done(`Terminal ${id} is now the focused one.`);
  }

  private type(requestId: number, request: TypeRequest): Promise<TerminalAnswer> {
    const { db, pane, redact, tell } = this.held;
    const signal = withDeadline(this.held.signal, request.timeoutMs);
    return this.inTurn(async () => {
      tell({ type: 'typing', typing: true });
      const answer = await typeLines(
        { pane, redact, signal, isWanted: () => isStillAsked(db, requestId) },
        request,
      );
      tell({ type: 'typing', typing: false });
      await this.storeStanding();
      return answer;
    });
  }

  /** Searches the redacted text, or a model could use marks to guess a secret. */
  private async highlight(marks: Mark[]): Promise<TerminalAnswer> {
    const lines = await this.scrollback();
    const shown = marks.filter(({ text }) => lines.some((line) => line.includes(text)));
    this.held.tell({ type: 'marks', marks: shown });
    const missing = marks.filter((mark) => !shown.includes(mark)).map(({ text }) => `No line holds: ${text}`);
    return done([`${pluralize(shown.length, 'highlight')} shown.`, ...missing].join('\n'));
  }

  private scrollback(): Promise<string[]> {
    return redactLines(this.held.pane.mirror.lines(), this.held.redact);
  }

  private async storeStanding(): Promise<void> {
    const { db, id, pane, redact, signal } = this.held;
    if (signal.aborted) return;
    const standing = pane.position.standing();
    const stored = json(
      'prompt' in standing ? { ...standing, prompt: await redact(standing.prompt) } : standing,
    );
    if (stored === this.published) return;
    await db.run`update terminals set standing = ${stored} where id = ${id}`;
    this.published = stored ?? '';
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const turn = this.turns.then(work, work);
    this.turns = turn;
    return turn;
  }
}

function page(all: string[], { lines, skip }: { lines: number; skip: number }): string {
  const end = Math.max(0, all.length - skip);
  const start = Math.max(0, end - lines);
  const more =
    start > 0 ? [`[${pluralize(start, 'earlier line')}: read again with skip ${all.length - start}]`] : [];
  return [...more, ...all.slice(start, end)].join('\n') || '(nothing)';
}
