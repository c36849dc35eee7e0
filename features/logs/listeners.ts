import { z } from 'zod';
import type { Db } from '../../core/store/db';

export const REPORT_EVERY_MS = 5000;

export const listenerRow = z.object({
  machine: z.string(),
  pid: z.int(),
  kind: z.string(),
  address: z.string(),
  error: z.string().nullable().describe('Why it is not listening'),
  dropped: z.int().describe('Messages that could not be stored, since it began to listen'),
  refused: z
    .int()
    .describe('Traps that were unreadable or had unknown credentials; connections past the limit'),
});
type ListenerRow = z.output<typeof listenerRow>;
export type ListenerStatus = Omit<ListenerRow, 'machine'>;

/** Replaces the stored status of one machine's listeners. */
export function reportListeners(db: Db, machine: string, rows: ListenerStatus[]): Promise<void> {
  return db.transaction(async (tx) => {
    await tx.run`delete from log_listeners where machine = ${machine} or seen_at < now() - interval '1 day'`;
    for (const { kind, pid, address, error, dropped, refused } of rows) {
      await tx.run`
        insert into log_listeners values (${machine}, ${kind}, ${pid}, ${address}, ${error}, ${dropped}, ${refused})`;
    }
  });
}

/** Lists the listeners whose process is still running. */
export function listListeners(db: Db): Promise<ListenerRow[]> {
  return db.all`
    select machine, pid, kind, address, error, dropped, refused from log_listeners
    where seen_at > now() - make_interval(secs => ${(4 * REPORT_EVERY_MS) / 1000}) order by machine, kind`;
}
