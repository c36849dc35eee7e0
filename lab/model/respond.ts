import type { ServerResponse } from 'node:http';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { type Answer, type Dialect, Refused } from './dialect';
import type { LabReply, LabRequest } from './types';

export function tokensIn(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / 4);
}

export function sendJson(response: ServerResponse, status: number, body: object, headers?: object): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers });
  response.end(JSON.stringify(body, null, 1));
}

/** Sends what the script asked for, in the dialect's words. */
export async function respond(
  response: ServerResponse,
  dialect: Dialect,
  request: LabRequest,
  reply: LabReply,
): Promise<void> {
  if (reply.raw !== undefined)
    return void response.writeHead(reply.status ?? 200, reply.headers).end(reply.raw);
  if (reply.status) {
    const refused = new Refused(reply.error ?? 'Scripted fault', reply.status, reply.code);
    return sendJson(response, reply.status, dialect.error(refused), reply.headers);
  }
  const answer = answerOf(reply, request);
  const { content, ending, whole } = dialect.render(answer, request);
  const error = reply.streamError && dialect.error(new Refused(reply.streamError, 529, reply.code));
  const isSse = dialect.framing !== 'lines';
  if (answer.bent('whole-reply') || !request.body.stream) {
    return isSse
      ? sendJson(response, 200, error || whole)
      : void response.end(frame(dialect, error || whole));
  }

  const isWhole = !error && !reply.cut && !reply.endless;
  const frames = [...content, ...(isWhole ? ending : []), ...(error ? [error] : [])].map((event) =>
    frame(dialect, event),
  );
  if (isWhole && dialect.framing === 'sse' && !answer.bent('no-terminator')) frames.push('data: [DONE]\n\n');
  const keepAlive = isSse ? ': still working\n\n' : '\n';

  response.writeHead(200, { 'content-type': isSse ? 'text/event-stream' : 'application/x-ndjson' });
  for (const [position, text] of frames.entries()) {
    if (position > 0) await nextTurn();
    response.write(answer.bent('keep-alives') ? keepAlive + text : text);
  }
  while (reply.endless && !request.signal.aborted) {
    response.write(frames.join(''));
    await sleep(1);
  }
  if (reply.cut === 'reset') response.socket?.destroySoon();
  else response.end();
}

function answerOf(reply: LabReply, request: LabRequest): Answer {
  const { text = '', calls = [] } = reply;
  const counted = { inputTokens: tokensIn(request.body), outputTokens: tokensIn([text, calls]) };
  const usage = reply.usage === null ? null : { cachedTokens: 0, ...counted, ...reply.usage };
  return { ...reply, text, calls, usage, bent: (bend) => reply.bend?.includes(bend) ?? false };
}

function frame({ framing }: Dialect, event: object): string {
  const json = JSON.stringify(event);
  if (framing === 'lines') return `${json}\n`;
  const name = framing === 'named-sse' ? `event: ${'type' in event ? event.type : 'error'}\n` : '';
  return `${name}data: ${json}\n\n`;
}
