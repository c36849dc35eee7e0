import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { atEnd } from './clean-up';

export interface InstantReply {
  text?: string;
  calls?: { name: string; arguments: object }[];
}

export interface InstantModel {
  /** The base of its Chat Completions API. */
  url: string;
  /** The provider section that points Nocturne at it. */
  config: string;
  /** Gets each request as it was sent. */
  script: (body: Buffer) => InstantReply;
}

/**
 * A Chat Completions server that does not parse what it is sent. The lab's model checks each
 * request as a real one would, which takes longer than a step and grows with the transcript.
 */
export async function startInstantModel(): Promise<InstantModel> {
  let callCount = 0;
  const server = createServer((request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk: Buffer) => chunks.push(chunk));
    request.on('end', () => {
      if (request.method !== 'POST') return response.writeHead(404).end();
      const body = Buffer.concat(chunks);
      const isAskedToCite = body.subarray(-1000).includes('Your answer cites no evidence');
      const { text = null, calls } = isAskedToCite ? { text: 'none', calls: undefined } : model.script(body);
      const message = {
        role: 'assistant',
        content: text,
        tool_calls: calls?.map(({ name, arguments: input }, index) => ({
          index,
          id: `call_${++callCount}`,
          type: 'function',
          function: { name, arguments: JSON.stringify(input) },
        })),
      };
      const streamed = body.subarray(0, 1000).includes('"stream":true');
      const reply = JSON.stringify({
        id: `reply_${performance.now()}`,
        choices: [
          {
            index: 0,
            [streamed ? 'delta' : 'message']: message,
            finish_reason: calls ? 'tool_calls' : 'stop',
          },
        ],
        usage: { prompt_tokens: body.length >> 2, completion_tokens: 20 },
      });
      response.setHeader('content-type', streamed ? 'text/event-stream' : 'application/json');
      return response.end(streamed ? `data: ${reply}\n\ndata: [DONE]\n\n` : reply);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  atEnd(() => server.close().closeAllConnections());

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const model: InstantModel = {
    url,
    config: `[AI/Provider/instant]\nType = openai\nURL = ${url}/chat/completions\nModel = instant\nContextWindow = 2000000\n`,
    script: () => ({ text: 'Hello.' }),
  };
  return model;
}
