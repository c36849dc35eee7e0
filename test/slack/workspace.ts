import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { type WebSocket, WebSocketServer } from 'ws';
import { eventually } from '../support/eventually';

export const TOKENS = { appToken: 'xapp-1-lab-socket', botToken: 'xoxb-lab-bot' };
export const BOT = 'UBOT';
const TEAM = 'TLAB';

export interface Posted {
  channel: string;
  ts: string;
  threadTs?: string;
  /** Set on an ephemeral message. */
  onlyFor?: string;
  blocks: any[];
  /** What a reader sees. */
  words: string;
  form: Record<string, string>;
}

export const directChannel = (member: string) => `D${member}`;

const leavesOf = (blocks: any[]): any[] =>
  blocks.flatMap((block) => (block.elements ? leavesOf(block.elements) : block));
export const wordsIn = (blocks: any[]) =>
  leavesOf(blocks)
    .map(({ text }) => (typeof text === 'string' ? text : ''))
    .join('');
export const buttonsIn = (blocks: any[]) => leavesOf(blocks).filter(({ type }) => type === 'button');

/** Slack's error for a message that breaks one of its limits. */
export function faultOf({ text, blocks }: { text: string; blocks: any[] }): string | undefined {
  if (text.length > 4000) return 'msg_too_long';
  if (Buffer.byteLength(JSON.stringify(blocks)) > 12_000) return 'msg_blocks_too_long';
  const isEmpty = (block) => block.elements?.length === 0 || block.elements?.some(isEmpty);
  const isInvalid = (leaf) => leaf.text === '' || leaf.text?.length > 3000 || leaf.value?.length > 2000;
  if (blocks.length > 50 || blocks.some(isEmpty) || leavesOf(blocks).some(isInvalid)) return 'invalid_blocks';
  return undefined;
}

/** Slack's Web API and Socket Mode on loopback, as far as Nocturne uses them. */
export async function startWorkspace(socketOrigin = (host: string) => `ws://${host}`) {
  const messages: Posted[] = [];
  /** Calls that did not wait out a Retry-After. */
  const sentTooSoon: string[] = [];
  let limitedUntil = 0;
  const acknowledged = new Set<string>();
  const tickets = new Set<string>();
  /** The next replies of a method: an HTTP status, or an error code. */
  const failures: Record<string, (number | string)[]> = {};
  let clock = 1_700_000_000;
  let greeted = 0;
  const nextTs = () => `${++clock}.000100`;

  function store(form: Record<string, string>, earlier?: Posted) {
    const blocks = JSON.parse(form.blocks!);
    const error = faultOf({ text: form.text!, blocks });
    if (error) return { error };
    const channel = form.channel!.startsWith('U') ? directChannel(form.channel!) : form.channel!;
    const message =
      earlier ?? ({ channel, ts: nextTs(), threadTs: form.thread_ts, onlyFor: form.user } as Posted);
    Object.assign(message, { blocks, words: wordsIn(blocks), form });
    if (!earlier) messages.push(message);
    return message.onlyFor ? { message_ts: message.ts } : { channel, ts: message.ts };
  }

  function answer(method: string, token: string | undefined, form: Record<string, string>): object {
    if (token !== `Bearer ${method.startsWith('apps.') ? TOKENS.appToken : TOKENS.botToken}`)
      return { error: 'invalid_auth' };
    if (method === 'auth.test') return { team: 'Lab workspace', team_id: TEAM, user_id: BOT };
    if (method === 'apps.connections.open') {
      const path = `/link/?ticket=${randomUUID()}`;
      tickets.add(path);
      return { url: socketOrigin(host) + path };
    }
    if (method === 'chat.postMessage' || method === 'chat.postEphemeral') return store(form);
    if (method !== 'chat.update') return { error: 'unknown_method' };
    const earlier = messages.find(
      ({ channel, ts, onlyFor }) => channel === form.channel && ts === form.ts && !onlyFor,
    );
    return earlier ? store(form, earlier) : { error: 'message_not_found' };
  }

  const server = createServer(async (request, response) => {
    const method = request.url!.replace('/api/', '');
    const form = Object.fromEntries(new URLSearchParams(await readText(request).catch(() => '')));
    if (Date.now() < limitedUntil) sentTooSoon.push(method);
    const failure = failures[method]?.shift();
    if (failure === 429) limitedUntil = Date.now() + 1000;
    if (typeof failure === 'number') return response.writeHead(failure, { 'Retry-After': '1' }).end();
    const reply = failure ? { error: failure } : answer(method, request.headers.authorization, form);
    response.setHeader('Content-Type', 'application/json');
    response.end(JSON.stringify({ ok: !('error' in reply), ...reply }));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;

  const sockets = new WebSocketServer({ server, verifyClient: ({ req }) => tickets.delete(req.url!) });
  sockets.on('connection', (socket) => {
    socket.on('error', () => {});
    socket.on('message', (data) => acknowledged.add(JSON.parse(String(data)).envelope_id));
    socket.send(
      JSON.stringify({
        type: 'hello',
        num_connections: sockets.clients.size,
        connection_info: { app_id: 'ALAB' },
      }),
    );
    greeted++;
  });
  const socket = (): Promise<WebSocket> =>
    eventually(() => [...sockets.clients].findLast(({ readyState }) => readyState === 1));

  /** Resolves once it is acknowledged. */
  async function deliver(type: string, payload: object, retry = {}) {
    const envelope = { envelope_id: randomUUID(), type, payload, accepts_response_payload: false, ...retry };
    (await socket()).send(JSON.stringify(envelope));
    await eventually(() => acknowledged.has(envelope.envelope_id));
  }

  async function send(event: Record<string, unknown>, team = TEAM) {
    const ts = (event.ts as string) ?? nextTs();
    const payload = {
      type: 'event_callback',
      team_id: team,
      event_id: `Ev${randomUUID()}`,
      event: { ...event, ts },
    };
    await deliver('events_api', payload, { retry_attempt: 0, retry_reason: '' });
    return { ts, again: () => deliver('events_api', payload, { retry_attempt: 1, retry_reason: 'timeout' }) };
  }

  function member(id: string) {
    const sees = ({ channel, onlyFor }: Posted) => onlyFor === id || channel === directChannel(id);
    return {
      id,
      write: (text: string, thread_ts?: string) =>
        send({ type: 'message', channel_type: 'im', channel: directChannel(id), user: id, text, thread_ts }),
      mention: (channel: string, text: string, thread_ts?: string) =>
        send({ type: 'app_mention', channel, user: id, text: `<@${BOT}> ${text}`, thread_ts }),
      /** What nobody else can read. */
      inbox: () => messages.filter(sees),
      reads: (pattern: RegExp) =>
        eventually(() => messages.findLast((message) => sees(message) && pattern.test(message.words))),
      async click(
        message: Posted,
        action_id: string,
        { ticket = null as string | null, value = buttonsIn(message.blocks)[0].value } = {},
      ) {
        const hasField = message.blocks.some(({ type }) => type === 'input');
        const payload = {
          type: 'block_actions',
          team: { id: TEAM },
          user: { id, team_id: TEAM },
          channel: { id: message.channel },
          container: { type: 'message', message_ts: message.ts, channel_id: message.channel },
          message: { ts: message.ts, thread_ts: message.threadTs, blocks: message.blocks },
          state: {
            values: hasField ? { ticket: { ticket: { type: 'plain_text_input', value: ticket } } } : {},
          },
          actions: [{ type: 'button', action_id, value, action_ts: nextTs() }],
        };
        await deliver('interactive', payload);
        return { again: () => deliver('interactive', payload) };
      },
    };
  }

  return {
    apiUrl: `http://${host}/api/`,
    messages,
    sentTooSoon,
    failures,
    send,
    member,
    socket,
    openSockets: () => sockets.clients.size,
    /** Does something to the socket, and waits for the next one. */
    async afterwardsReconnects(act: (socket: WebSocket) => unknown) {
      const current = await socket();
      const before = greeted;
      await act(current);
      await eventually(() => greeted > before);
    },
    close() {
      for (const client of sockets.clients) client.terminate();
      server.close().closeAllConnections();
    },
  };
}
