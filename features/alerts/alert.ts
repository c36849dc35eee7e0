import { createHash } from 'node:crypto';
import { z } from 'zod';
import type { Severity } from '../../core/estate/severity';

export type Details = Record<string, string | undefined | Record<string, string>>;

/** One alert, whoever sent it. Its text is not yet redacted. */
export interface Alert {
  /** The same in every notification about one problem, including its recovery. */
  identity: unknown;
  /** A `test` comes from a sender's test button. It is shown as an event, and raises no alarm. */
  status: 'firing' | 'resolved' | 'test';
  /** Texts that may identify the node, most likely first. */
  hosts: (string | undefined)[];
  severity: Severity;
  message: string;
  details: Details;
  /** When this episode began and ended, as a time or a counter. Used to put late deliveries in order. */
  began?: number;
  ended?: number;
  /** What the sender calls itself. */
  origin?: string;
}

export const setupStep = z.object({
  text: z.string(),
  fields: z.record(z.string(), z.string()).optional().describe("Values for the sender's form, by label"),
  paste: z.string().optional().describe('Text to paste as it is'),
});
export type SetupStep = z.output<typeof setupStep>;

export interface Endpoint {
  url: string;
  token: string;
}

export interface Format {
  /** The last segment of the format's route, and the source of its alarms. */
  name: string;
  label: string;
  /** What a person does in the sender, so that it posts its alerts to `url`. */
  setupSteps(endpoint: Endpoint): SetupStep[];
  /** Whether the sender repeats an alert for as long as it fires. */
  repeats: boolean;
  /** Whether `began` and `ended` are a counter's values, and not times. */
  countsEpisodes?: boolean;
  /**
   * Splits a body into items, which are read one by one so that a bad item does not affect the others. `split` and
   * `read` throw a Refusal for bad input.
   */
  split(body: unknown): { items: unknown[]; read(item: unknown): Alert; omitted?: number };
}

/** Hashed, as an identity may be long or hold a secret. */
export function alertAlarmKey(source: string, identity: unknown): string {
  const text = JSON.stringify(identity).normalize('NFKC');
  return `${source}:${createHash('sha256').update(text).digest('hex').slice(0, 32)}`;
}
