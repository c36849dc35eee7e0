import type { FormatName } from '../../engine/providers/presets';

export type LabFormat = FormatName;

export type LabMessage =
  | { role: 'user'; text: string }
  | {
      role: 'assistant';
      text: string;
      calls: { id: string; name: string; arguments: Record<string, unknown> }[];
    }
  | { role: 'tool'; callId: string; name: string; text: string };

export interface LabRequest {
  format: LabFormat;
  model: string;
  system: string;
  messages: LabMessage[];
  /** The names of the tools on offer. */
  tools: string[];
  /** The body and headers as they were sent. */
  body: Record<string, unknown>;
  headers: Record<string, string | string[] | undefined>;
  /** Aborts when the client hangs up before the reply has ended. */
  signal: AbortSignal;
}

export interface LabCall {
  name: string;
  /** A string is sent as it stands, even if it is empty or not JSON. */
  arguments?: Record<string, unknown> | string;
  /** In place of a fresh id: one that repeats, or null. */
  id?: string | null;
}

/** Ways in which compatible servers bend a format. One that a format has no room for is ignored. */
export type Bend =
  | 'object-arguments'
  | 'whole-reply'
  | 'keep-alives'
  | 'no-terminator'
  | 'no-index'
  | 'same-index'
  | 'repeated-name'
  | 'content-parts';

export interface LabReply {
  text?: string;
  thinking?: string;
  calls?: LabCall[];
  /** Put in each format's own words. */
  stop?: 'length' | 'refusal';
  /** Sent as it stands, in place of the right one. */
  finishReason?: string | null;
  /** Counted at four characters a token unless given; null sends none. */
  usage?: {
    inputTokens: number;
    outputTokens: number;
    cachedTokens?: number;
    cacheWriteTokens?: number;
  } | null;
  bend?: Bend[];

  /** Answers with this HTTP status, `headers`, and an error body that holds `error` and `code`. */
  status?: number;
  headers?: Record<string, string>;
  error?: string;
  code?: string;
  /** Answers that the request does not fit the context window. */
  overflow?: boolean;
  /** Streams the text and calls, then this overload error inside the 200. */
  streamError?: string;
  /** Streams the text and calls, then stops short: `true` ends the response, `reset` drops the connection. */
  cut?: boolean | 'reset';
  /** Streams the text again and again, until the client hangs up. */
  endless?: boolean;
  /** Sent as the whole body, whatever the format. */
  raw?: string;
}

export type LabScript = (request: LabRequest) => LabReply | Promise<LabReply>;
