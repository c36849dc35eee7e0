import { tmpdir } from 'node:os';
import {
  type CallToolResult,
  Client,
  type ContentBlock,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type Tool,
  type Transport,
} from '@modelcontextprotocol/client';
import { DEFAULT_INHERITED_ENV_VARS, StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { messageOf, Refusal } from '../../core/common/errors';
import { createFetch, ProxyFailure } from '../../core/common/outbound';
import { pluralize } from '../../core/common/text';
import { unlessAborted, withTimeout } from '../../core/common/waiting';
import type { SendResult } from '../../engine/gate/operation';
import { type McpConnection, requireAllowed } from './connection';
import { MCP_IDENTITY } from './identity';

const MAX_REPLY_BYTES = 4 * 1024 * 1024;
const TOO_LARGE = `sent a reply of more than ${pluralize(MAX_REPLY_BYTES, 'byte')}`;
const STDERR_LENGTH = 1000;
const GOODBYE_MS = 2000;

export interface McpEndpoint {
  name: string;
  connection: McpConnection;
  timeoutSeconds: number;
}

/** One connection to a server. Its methods throw a Refusal, not yet redacted, when no answer comes. */
export class McpSession {
  private readonly client: Client;
  private readonly transport: Transport;
  private readonly overflow = new AbortController();
  private stderr = '';

  constructor(private readonly server: McpEndpoint) {
    const to = server.connection;
    requireAllowed(to);
    this.transport = to.transport === 'http' ? this.overHttp(to) : this.overStdio(to);
    this.client = new Client(MCP_IDENTITY, {
      // Over stdio the probe would start the program twice, and many never answer it.
      versionNegotiation: { mode: to.transport === 'http' ? 'auto' : 'legacy' },
      // Fulfilling a request for more input would send the call a second time.
      inputRequired: { autoFulfill: false },
    });
    this.client.onerror = ({ message }) => {
      // The SDK reports a reply over the limit only here, and the call would wait for its timeout.
      if (/exceeded maximum size|reply is larger than/.test(message))
        this.overflow.abort(new Error(TOO_LARGE));
    };
  }

  /** Connects, and returns the tools as they are now. */
  async open(signal: AbortSignal): Promise<Tool[]> {
    await this.ask(signal, (options) => this.client.connect(this.transport, options));
    return (await this.ask(signal, (options) => this.client.listTools(undefined, options))).tools;
  }

  call(
    { name, inputSchema }: Tool,
    input: Record<string, unknown>,
    signal: AbortSignal,
  ): Promise<SendResult> {
    // With a tool definition, the SDK never resends a call. Without an output schema, it runs none of the server's
    // patterns.
    const toolDefinition = { name, inputSchema };
    return this.ask(signal, (options) =>
      this.client
        .callTool({ name, arguments: input }, { ...options, toolDefinition })
        .then(sentOf, refusalOf),
    );
  }

  async close(): Promise<void> {
    if (this.transport instanceof StreamableHTTPClientTransport) {
      await withTimeout(GOODBYE_MS, this.transport.terminateSession()).catch(() => {});
    }
    await this.transport.close();
  }

  private async ask<Reply>(
    signal: AbortSignal,
    request: (options: { signal: AbortSignal; timeout: number }) => Promise<Reply>,
  ): Promise<Reply> {
    try {
      const reply = request({ signal, timeout: this.server.timeoutSeconds * 1000 });
      return await unlessAborted(reply, signal, this.overflow.signal);
    } catch (error) {
      signal.throwIfAborted();
      const outputTail = this.stderr.trim() && ` Its last output:\n${this.stderr.trim()}`;
      throw new Refusal(
        'unavailable',
        `The MCP server ${this.server.name} ${this.explain(error)}.${outputTail}`,
      );
    }
  }

  private explain(error: unknown): string {
    if (this.overflow.signal.aborted) return TOO_LARGE;
    if (error instanceof SdkHttpError) {
      const advice = [401, 403].includes(error.status) ? 'Check its headers' : 'Check its URL';
      return `answered HTTP ${error.status}${error.status < 500 ? `. ${advice}` : ''}`;
    }
    if (error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout)
      return `did not answer within ${pluralize(this.server.timeoutSeconds, 'second')}`;
    if (error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed)
      return 'closed the connection before it answered';
    const { code, syscall } = rootCauseOf(error);
    if (typeof code === 'string' && syscall?.startsWith('spawn')) return `could not be started (${code})`;
    return `failed: ${messageOf(rootCauseOf(error)) || code}`;
  }

  private overHttp({ url, headers }: Extract<McpConnection, { transport: 'http' }>): Transport {
    return new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers },
      // The SDK times each call, and a stream of events stays open for as long as the session.
      fetch: createFetch({ timeoutMs: Infinity, maxBytes: MAX_REPLY_BYTES }),
    });
  }

  private overStdio({ command, args, env }: Extract<McpConnection, { transport: 'stdio' }>): Transport {
    // The SDK passes some of our variables on unless they are overridden, and Node leaves out an undefined one.
    const unset = Object.fromEntries(DEFAULT_INHERITED_ENV_VARS.map((name) => [name, undefined]));
    const transport = new StdioClientTransport({
      command,
      args,
      env: { ...unset, PATH: process.env.PATH, ...env } as Record<string, string>,
      cwd: tmpdir(),
      stderr: 'pipe',
      maxBufferSize: MAX_REPLY_BYTES,
    });
    transport.stderr?.on('data', (chunk) => {
      const all = this.stderr + chunk;
      // Cut between lines, as half a secret would not be redacted.
      this.stderr = all.length > STDERR_LENGTH ? all.slice(-STDERR_LENGTH).replace(/^.*\n?/, '') : all;
    });
    return transport;
  }
}

function rootCauseOf(error: unknown): NodeJS.ErrnoException {
  const { cause, data } = Object(error) as { cause?: unknown; data?: { cause?: unknown } };
  const inner = cause ?? data?.cause;
  return inner && !(error instanceof ProxyFailure) ? rootCauseOf(inner) : Object(error);
}

function sentOf({ content, structuredContent, isError }: CallToolResult): SendResult {
  const text = content.map(textOf).join('\n') || JSON.stringify(structuredContent) || '(no output)';
  return { ok: !isError, text };
}

function textOf(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `${block.name}: ${block.uri}`;
  if (block.type === 'resource' && 'text' in block.resource) return block.resource.text;
  return `[The server sent ${block.type} data, which is left out.]`;
}

/** A refusal by the server is an answer, so the outcome of the call is known. */
function refusalOf(error: unknown): SendResult {
  if (error instanceof ProtocolError) return { ok: false, text: error.message };
  if (error instanceof SdkHttpError && error.status >= 400 && error.status < 500 && error.status !== 408)
    return { ok: false, text: `The server refused the call with HTTP ${error.status}.` };
  throw error;
}
