import { once } from 'node:events';
import { WebSocket } from 'ws';
import { eventually } from '../support/eventually';

interface Options {
  cols?: number;
  headers?: Record<string, string>;
  /** Whether it reports output as drawn. */
  draws?: boolean;
}

/** What the console does with a terminal's socket. It rejects if the handshake is refused. */
export async function connect(url: string, token: string | undefined, node: number, options: Options = {}) {
  const { cols = 100, headers, draws = true } = options;
  const socket = new WebSocket(
    `${url.replace('http', 'ws')}/v1/terminals/connect?node=${node}&cols=${cols}&rows=24`,
    {
      headers: { ...(token && { Authorization: `Bearer ${token}` }), ...headers },
    },
  );
  const messages: any[] = [];
  let output = '';
  const send = (message: object) => socket.send(JSON.stringify(message));
  socket.on('message', (data: Buffer, isBinary) => {
    if (!isBinary) return void messages.push(JSON.parse(String(data)));
    output += data;
    if (draws) send({ type: 'drawn', bytes: data.length });
  });
  await once(socket, 'open');

  const heard = (type: string) => eventually(() => messages.findLast((message) => message.type === type));
  const { id } = await eventually(() => messages[0]);
  const press = (keys: string) => socket.send(Buffer.from(keys));
  const shows = (pattern: RegExp, from = 0) =>
    eventually(() => {
      expect(output.slice(from)).toMatch(pattern);
      return true;
    });
  return {
    id: id as number,
    socket,
    messages,
    send,
    heard,
    press,
    shows,
    output: () => output,
    /** Types a line, and waits for what follows it to end in a prompt, or in `until`. */
    async enter(line: string, until = /[#$] ?$/) {
      const from = output.length;
      press(`${line}\r`);
      await shows(until, from);
    },
    closed: async () => (await heard('closed')).reason as string,
  };
}
