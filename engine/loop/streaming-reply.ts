import { setTimeout as sleep } from 'node:timers/promises';
import { publish } from '../../core/store/bus';
import type { Db } from '../../core/store/db';

const GAP_MS = 50;

/** Publishes a reply to every process while it streams. The first text is published without delay. */
export class StreamingReply {
  private text = '';
  private stored = '';
  private writing: Promise<void> | undefined;
  private readonly closed = new AbortController();

  constructor(
    private readonly db: Db,
    private readonly runId: number,
    private readonly position: number,
  ) {}

  update(text: string): void {
    this.text = text;
    if (text === this.stored) return;
    // Errors are ignored, because the draft is only a preview.
    this.writing ??= this.write()
      .catch(() => {})
      .finally(() => {
        this.writing = undefined;
      });
  }

  /** Deletes the draft, whether the reply was completed or interrupted. Partial text is never an answer. */
  async discard(): Promise<void> {
    this.closed.abort();
    await this.writing;
    if (this.stored !== '')
      await this.db.run`delete from drafts where run_id = ${this.runId} and position = ${this.position}`;
  }

  private async write(): Promise<void> {
    while (this.text !== this.stored && !this.closed.signal.aborted) {
      this.stored = this.text;
      await this.db.run`
        insert into drafts (run_id, position, text) values (${this.runId}, ${this.position}, ${this.stored})
        on conflict (run_id) do update set position = excluded.position, text = excluded.text`;
      await publish(this.db, `run:${this.runId}`);
      await sleep(GAP_MS, undefined, { signal: this.closed.signal });
    }
  }
}
