/** The text frames of a terminal's WebSocket. Binary frames are keys one way, and output the other. */
import { z } from 'zod';

export const SCROLLBACK_ROWS = 5000;

export const size = z.object({ cols: z.int().min(20).max(500), rows: z.int().min(5).max(200) });

export const mark = z.object({
  text: z.string().trim().min(3).max(200).describe('Part of one line, exactly as it was read'),
  note: z.string().trim().min(1).max(200).describe('What is suspect about it'),
  severity: z.enum(['info', 'warning', 'error']).default('warning'),
});
export type Mark = z.output<typeof mark>;

export const clientMessage = z.discriminatedUnion('type', [
  size.extend({ type: z.literal('resize') }),
  /** So many more bytes of output have been drawn. */
  z.object({ type: z.literal('drawn'), bytes: z.int().min(1) }),
  z.object({ type: z.literal('focus') }),
  /** Asks for some rows, redacted. They are counted from the cursor's, so those above it are negative. */
  z.object({ type: z.literal('quote'), first: z.int(), last: z.int() }),
]);
export type ClientMessage = z.output<typeof clientMessage>;

export type ServerMessage =
  | { type: 'opened'; id: number }
  | { type: 'closed'; reason: string }
  | { type: 'idle'; closesInSeconds: number }
  | { type: 'focus' }
  | { type: 'marks'; marks: Mark[] }
  | { type: 'typing'; typing: boolean }
  | { type: 'quote'; text: string };
