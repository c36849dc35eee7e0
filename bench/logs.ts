import { once } from 'node:events';
import { connect } from 'node:net';
import { loadavg } from 'node:os';
import type { ApiClient } from '../cli/client';
import type { InputOf, ReplyOf } from '../client';
import { freePort } from '../embedded/ports';
import { report, startSubject, until } from './support';

const LINES = 5_000_000;
const NODES = 200;
const CONNECTIONS = 4;
const LINES_A_WRITE = 1000;
const NEEDLE_AT = 1234;

/** Spreads a counter over 32 bits, so that addresses, ports and ids rarely repeat. */
function scatter(n: number): number {
  return Math.imul(n, 2_654_435_761) >>> 0;
}

function lineOf(n: number): string {
  const noise = scatter(n);
  const host = `node-${noise % NODES}`;
  const address = `10.${noise >>> 24}.${(noise >>> 16) & 255}.${(noise >>> 8) & 255}`;
  const header = `Mar  4 09:10:11 ${host}`;
  if (n === NEEDLE_AT) return `<130>${header} kernel: EDAC MC0: uncorrectable memory error on DIMM_B2`;
  switch (n % 5) {
    case 0:
      return `<38>${header} sshd[${noise % 32_768}]: Failed password for root from ${address} port ${noise % 65_536} ssh2`;
    case 1:
      return `<187>${n}: ${host}: *Mar  4 09:10:11.120: %LINK-3-UPDOWN: Interface GigabitEthernet0/${noise % 48}, changed state to down`;
    case 2:
      return `<134>1 2031-03-04T09:10:11.120Z ${host} nginx 812 - - ${address} "GET /orders/${noise.toString(16)} HTTP/1.1" 200 ${noise % 9000}`;
    case 3:
      return `<28>${header} rpd[1900]: RPD_BGP_NEIGHBOR_STATE_CHANGED: BGP peer ${address} (External AS 64512) changed state from Established to Idle`;
    default:
      return `<30>${header} systemd[1]: Started session-${noise % 100_000}.scope - Session of User deploy.`;
  }
}

async function send(port: number, share: number): Promise<void> {
  const socket = connect(port, '127.0.0.1');
  for (let first = share * LINES_A_WRITE; first < LINES; first += CONNECTIONS * LINES_A_WRITE) {
    const length = Math.min(LINES_A_WRITE, LINES - first);
    const text = Array.from({ length }, (_, index) => `${lineOf(first + index)}\n`).join('');
    if (!socket.write(text)) await once(socket, 'drain');
  }
  await once(socket.end(), 'finish');
}

async function fill(client: ApiClient): Promise<void> {
  for (let n = 0; n < NODES; n++) {
    await client.call('create-object', {
      class: 'node',
      name: `node-${n}`,
      address: `127.0.1.${n + 1}`,
      managed: false,
    });
  }
  const port = await freePort();
  await client.call('change-setting', { name: 'Logs.SyslogTcpPort', value: port });
  const logs = (): Promise<ReplyOf<'list-logs'>> => client.call('list-logs');
  await until(async () => (await logs()).listening.length > 0);

  const began = performance.now();
  await Promise.all(Array.from({ length: CONNECTIONS }, (_, share) => send(port, share)));
  await until(async () => ((await logs()).lines ?? 0) >= LINES, 200);
  const rate = Math.round(LINES / ((performance.now() - began) / 1000));
  await client.call('change-setting', { name: 'Logs.QuerySeconds', value: 60 });
  const { total } = await client.call('get-log-statistics');
  const { megabytes } = await logs();
  console.log(
    `Sent ${LINES}, counted ${total}: ${rate} lines a second, ${megabytes} MB (load ${loadavg()[0]?.toFixed(1)})`,
  );
}

type Query = (client: ApiClient) => Promise<{ cutShort?: string }>;

function search(input: InputOf<'search-log'>): Query {
  return (client) => client.call('search-log', input);
}

const QUERIES: [name: string, samples: number, query: Query][] = [
  ['Search: a word in one of the oldest lines', 5, search({ text: 'uncorrectable' })],
  ['Search: a word in no line', 5, search({ text: 'zebra' })],
  ['Search: the start of an address', 5, search({ text: '10.77.201.' })],
  ['Search: a common phrase on one node', 5, search({ text: '"failed password"', object: 'node-7' })],
  ['Search: critical or worse', 5, search({ minSeverity: 'critical' })],
  ['Search: two common words that share no line', 5, search({ text: 'sshd established' })],
  ['Count of all lines by node', 1, (client) => client.call('get-log-statistics', { groupBy: 'object' })],
  ['Patterns of all lines', 1, (client) => client.call('analyze-log-patterns')],
];

export async function run(): Promise<void> {
  const subject = await startSubject(() => ({}));
  await fill(subject.client);
  for (const [name, samples, query] of QUERIES) {
    await report(name, samples, async () => {
      const began = performance.now();
      const { cutShort } = await query(subject.client);
      if (cutShort) console.log(cutShort);
      return performance.now() - began;
    });
  }
}
