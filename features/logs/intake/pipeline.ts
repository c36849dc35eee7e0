import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { shorten } from '../../../core/common/text';
import { raiseEvents } from '../../../core/estate/events';
import type { Platform } from '../../../core/platforms';
import { readSetting } from '../../../core/store/settings';
import type { Services } from '../../../engine/gate/operation';
import { detailRedactor, matchAlertNodes } from '../../alerts';
import type { LogArrival, LogEntry, NewLine } from '../line';
import { LineEvents } from '../line-events';
import { eventRules } from '../settings';
import { storeLines } from '../store';
import { MAX_LINE_BYTES } from './framing';
import { type LogFields, MAX_NAME_LENGTH, readLogRecord } from './records';
import { parseSyslog } from './syslog';

const LINES_A_TURN = 200;
const NO_NAME = /^localhost(\.localdomain)?$/i;

/** Something that was received, not yet redacted. */
export type Received = LogArrival &
  (
    | { syslog: string }
    | { trap: LogEntry }
    | { record: LogFields; fallback?: Pick<LogEntry, 'host' | 'app'> }
  );

/** The steps from a sender to the table: redact, parse, match to a node, store and raise events. */
export class Pipeline {
  private readonly events = new LineEvents();

  constructor(private readonly services: Pick<Services, 'db' | 'redact'>) {}

  /**
   * Returns a function that stores the batch. If that function throws, nothing was stored and it can be called again.
   */
  async prepare(batch: Received[]): Promise<() => Promise<void>> {
    const { db } = this.services;
    const lines = await this.parse(batch);
    await this.attachToNodes(lines);
    const picked = this.events.pick(lines, await readSetting(db, eventRules));
    return () =>
      db.transaction(async (tx) => {
        const firstId = await storeLines(tx, lines);
        const events = picked.map(({ index, event }) => ({
          ...event,
          details: { ...event.details, lineId: firstId + index },
        }));
        await raiseEvents(tx, events);
      });
  }

  /** Redacts before parsing, because a tag or a field name may be the only sign that a value is a secret. */
  private async parse(batch: Received[]): Promise<NewLine[]> {
    const { redact } = this.services;
    const redactFields = detailRedactor(redact) as (fields: LogEntry['details']) => Promise<LogFields>;
    async function entryOf(item: Received): Promise<LogEntry> {
      if ('syslog' in item) return parseSyslog(await redact(item.syslog));
      if ('trap' in item) return { ...item.trap, details: await redactFields(item.trap.details ?? {}) };
      const entry = readLogRecord(await redactFields(item.record));
      return { ...entry, host: entry.host ?? item.fallback?.host, app: entry.app ?? item.fallback?.app };
    }

    const lines: NewLine[] = [];
    for (const item of batch) {
      const line = toLine(await entryOf(item), item);
      if (lines.push(line) % LINES_A_TURN === 0) await yieldToOthers();
    }
    return lines;
  }

  /** After matching, each message is redacted again with the rules of its node's platform. */
  private async attachToNodes(lines: NewLine[]): Promise<void> {
    const { db, redact } = this.services;
    const origins = lines.map(originOf);
    const nodeNamed = await matchAlertNodes(db, origins.filter(Boolean));
    for (const [index, line] of lines.entries()) line.objectId = nodeNamed(origins[index] ?? '');
    const nodeIds = [...new Set(lines.flatMap(({ objectId }) => objectId ?? []))];
    const nodes = await db.all<{ id: number; platform: Platform }>`
      select id, platform from objects where id = any(${nodeIds}) and platform is not null`;
    const platforms = new Map<number | undefined, Platform>(nodes.map(({ id, platform }) => [id, platform]));
    for (const [index, line] of lines.entries()) {
      line.message = shorten(await redact(line.message, platforms.get(line.objectId)), MAX_LINE_BYTES);
      if (index % LINES_A_TURN === 0) await yieldToOthers();
    }
  }
}

/**
 * Every field is written out, because objects of one shape are much faster to process than objects built with a spread.
 */
function toLine(entry: LogEntry, { receivedAt, sender }: LogArrival): NewLine {
  const name = (text: string | undefined): string | undefined => text && shorten(text, MAX_NAME_LENGTH);
  return {
    receivedAt,
    sender,
    objectId: undefined,
    log: entry.log,
    severity: entry.severity,
    host: name(entry.host),
    facility: name(entry.facility),
    app: name(entry.app),
    code: name(entry.code),
    reported: name(entry.reported),
    message: entry.message,
    details: entry.details,
  };
}

/** A line that names an unknown host is not assigned to its sender, which may be a relay that other users can read. */
function originOf({ host, sender }: NewLine): string {
  return (host && !NO_NAME.test(host) ? host : sender) ?? '';
}

/** A socket that takes both families reports an IPv4 peer as IPv6. */
export function arrivalFrom(address: string | undefined): LogArrival {
  return { receivedAt: Date.now(), sender: address?.replace(/^::ffff:(?=\d+\.)/, '') };
}
