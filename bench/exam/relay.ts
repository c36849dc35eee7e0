import { randomBytes } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type { AddressInfo } from 'node:net';
import express from 'express';
import { z } from 'zod';
import { messageOf } from '../../core/common/errors';
import {
  type LabMessage,
  type LabModel,
  type LabReply,
  type LabRequest,
  startLabModel,
} from '../../lab/model';

/** Shorter than the time that an answerer's shell usually allows a command. */
const POLL_MS = 100_000;
const CHARACTERS_A_TOKEN = 4;

const HOW_TO_REPLY =
  'Reply with JSON: {"text": "…", "calls": [{"name": "a tool", "arguments": {…}}]}. One of the two is enough.';

const reply = z
  .strictObject({
    text: z.string().optional(),
    calls: z
      .array(z.strictObject({ name: z.string(), arguments: z.record(z.string(), z.unknown()) }))
      .optional(),
  })
  .refine(({ text, calls }) => text || calls?.length, 'The reply is empty');

function describeMessage(message: LabMessage): string {
  if (message.role === 'user') return `=== USER ===\n${message.text}`;
  if (message.role === 'tool') return `=== RESULT OF ${message.name} ===\n${message.text}`;
  const calls = message.calls.map(({ name, arguments: input }) => JSON.stringify({ name, arguments: input }));
  return ['=== ASSISTANT ===', message.text, ...calls].filter(Boolean).join('\n');
}

/** A request as the pieces of text that a model reads. Clients are compared on these, not on their JSON. */
function piecesOf({ system, messages, body }: LabRequest): string[] {
  const tools = z.array(z.object({ function: z.unknown() })).parse(body.tools ?? []);
  return [
    `=== SYSTEM ===\n${system}`,
    ...tools.map((tool) => `=== TOOL === ${JSON.stringify(tool.function)}`),
    ...messages.map(describeMessage),
  ];
}

function tokensIn(text: string): number {
  return Math.ceil(text.length / CHARACTERS_A_TOKEN);
}

/** One conversation between a client of a model and whoever answers in the model's place. */
export class Conversation extends EventEmitter<{ joined: []; news: [] }> {
  readonly id = randomBytes(4).toString('hex');
  readonly usage = { modelCalls: 0, inputTokens: 0, outputTokens: 0 };
  /** Everything that the answerer was shown, and its replies. */
  readonly log: string[] = [];
  private readonly waiting: { pieces: string[]; answer(reply: LabReply): void }[] = [];
  private seen: string[] = [];
  private ended = false;

  /** Starts an OpenAI-compatible server that holds each request until it is answered. */
  serve(): Promise<LabModel> {
    return startLabModel(
      (request) =>
        new Promise((answer) => {
          const entry = { pieces: piecesOf(request), answer };
          this.waiting.push(entry);
          request.signal.addEventListener('abort', () => {
            if (this.waiting.includes(entry)) this.waiting.splice(this.waiting.indexOf(entry), 1);
          });
          this.emit('news');
        }),
    );
  }

  end(): void {
    this.ended = true;
    this.emit('news');
  }

  /** The part of the waiting request that the answerer has not seen. */
  async next(): Promise<string> {
    this.emit('joined');
    if (!this.ended && this.waiting.length === 0)
      await once(this, 'news', { signal: AbortSignal.timeout(POLL_MS) }).catch(() => {});
    if (this.ended) return 'FINISHED. There are no more requests.';
    const [request] = this.waiting;
    if (!request) return 'NO REQUEST YET. Ask again, without a reply.';
    return `${this.unseen(request.pieces)}\n\n${HOW_TO_REPLY}`;
  }

  answer(given: z.output<typeof reply>): void {
    const request = this.waiting.shift();
    if (!request) throw new Error('No request is waiting for a reply');
    const calls = (given.calls ?? []).map((call) => ({ id: '', ...call }));
    const said = describeMessage({ role: 'assistant', text: given.text ?? '', calls });
    const usage = { inputTokens: tokensIn(request.pieces.join('\n')), outputTokens: tokensIn(said) };
    this.usage.modelCalls++;
    this.usage.inputTokens += usage.inputTokens;
    this.usage.outputTokens += usage.outputTokens;
    this.log.push(this.unseen(request.pieces), said);
    this.seen = [...request.pieces, said];
    request.answer({ ...given, usage });
  }

  /** A result that repeats an earlier one is new, so each piece that was seen accounts for only one. */
  private unseen(pieces: string[]): string {
    const seen = [...this.seen];
    return pieces
      .filter((piece) => !seen.includes(piece) || !seen.splice(seen.indexOf(piece), 1))
      .join('\n\n');
  }
}

/** Serves the answerers on loopback: GET /ID prints the next request, and POST /ID replies and then does the same. */
export async function startRelay(
  conversations: Conversation[],
  port: number,
): Promise<{ url: string; close(): void }> {
  const app = express().use(express.text({ type: () => true, limit: '1mb' }));
  app.all('/:id', async (request, response) => {
    response.type('text');
    const conversation = conversations.find(({ id }) => id === request.params.id);
    if (!conversation) return void response.status(404).send('There is no such conversation.\n');
    try {
      if (request.method === 'POST') conversation.answer(reply.parse(JSON.parse(request.body)));
    } catch (error) {
      const reason = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
      return void response.status(400).send(`The reply was not taken: ${reason}\n${HOW_TO_REPLY}\n`);
    }
    response.send(`${await conversation.next()}\n`);
  });
  const server = app.listen(port, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => void server.close(),
  };
}
