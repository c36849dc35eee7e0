import { z } from 'zod';
import { messageOf } from '../../core/common/errors';
import { logger } from '../../core/common/log';
import { sliceWhole } from '../../core/common/text';
import { sleepUnlessAborted } from '../../core/common/waiting';
import type { Db } from '../../core/store/db';
import { defineSetting, readSetting } from '../../core/store/settings';
import { sql } from '../../core/store/sql';
import { recordOutputSoFar, reportIfLong } from './ledger';

const log = logger('ai.tools');
/** A write that ends within this time causes no progress query. */
const INTERVAL_MS = 2000;
/** Redaction takes time, so the progress of a long output is stored less often. */
const CHARACTERS_PER_MS = 200;
const KEPT_CHARACTERS = 2000;

const longWriteAlert = defineSetting({
  name: 'AI.LongWriteAlert',
  description:
    'Seconds until an alert says that an approved write is still running. The write is not stopped',
  schema: z.int().min(1).max(86_400),
  default: 300,
});

export const runningWrite = z.object({
  nodeName: z.string(),
  sentAt: z.iso.datetime(),
  output: z.string().describe('The end of what it has printed so far, redacted'),
});

/** An expression on `calls`: the write that the call has under way, or null. */
export const RUNNING_WRITE = sql`(
  select json_build_object('nodeName', node_name, 'output', coalesce(ledger.result, ''),
    'sentAt', to_char(sent_at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'))
  from ledger where call_id = calls.id and ledger.state = 'sent' and ledger.result is not null
  order by ledger.id limit 1)`;

export function lastPart(output: string): string {
  const text = output.trimEnd();
  return sliceWhole(text, Math.max(0, text.length - KEPT_CHARACTERS));
}

/**
 * Stores the end of a write's output in its ledger entry, and sends one alert if the write takes long. It
 * never throws.
 */
export async function reportProgress(
  db: Db,
  entryId: number,
  output: { read(): string; redact(text: string): Promise<string> },
  ended: AbortSignal,
): Promise<void> {
  let shown: string | undefined;
  while (await sleepUnlessAborted(INTERVAL_MS + (shown?.length ?? 0) / CHARACTERS_PER_MS, ended)) {
    try {
      const text = output.read();
      if (text !== shown) await recordOutputSoFar(db, entryId, lastPart(await output.redact(text)));
      shown = text;
      await reportIfLong(db, entryId, await readSetting(db, longWriteAlert));
    } catch (error) {
      log.warn({ entryId, reason: messageOf(error) }, 'the progress of a write could not be stored');
    }
  }
}
