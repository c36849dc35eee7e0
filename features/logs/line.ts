import { z } from 'zod';

export const RECEIVED_LOGS = ['syslog', 'snmp-traps', 'windows-events', 'other'] as const;
type ReceivedLog = (typeof RECEIVED_LOGS)[number];

export const logName = z.enum([...RECEIVED_LOGS, 'events']);
export type LogName = z.output<typeof logName>;

/** Syslog's severity levels. A line stores the index, so a lower number is more severe. */
export const LEVELS = [
  'emergency',
  'alert',
  'critical',
  'error',
  'warning',
  'notice',
  'info',
  'debug',
] as const;
export const level = z.enum(LEVELS);
export type Level = z.output<typeof level>;

/** A log entry as the sender wrote it. */
export interface LogEntry {
  log: ReceivedLog;
  host?: string;
  severity?: number;
  facility?: string;
  app?: string;
  code?: string;
  /**
   * The sender's timestamp, as written. Many lack a year or a zone and some clocks are wrong, so nothing relies on it.
   */
  reported?: string;
  message: string;
  details?: Record<string, string | undefined>;
}

export interface LogArrival {
  /** Milliseconds since 1970. */
  receivedAt: number;
  /** The address that it came from, which may be a relay's. */
  sender?: string;
}

/** An entry that is redacted and ready to be stored. */
export interface NewLine extends LogEntry, LogArrival {
  objectId?: number;
}
