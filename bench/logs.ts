import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { connect } from 'node:net';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { ApiClient } from '../cli/client';
import type { InputOf, ReplyOf } from '../client';
import { freePort } from '../embedded/ports';
import { compare, median, scratchFolder, startSubject, timed, until } from './support';

const LINES = Number(process.env.NOCTURNE_BENCH_LINES ?? 5_000_000);
/** The `cli/main.js` of another release, to measure that one in the same way. */
const OTHER_CLI = process.env.NOCTURNE_BENCH_CLI;
/** A database to keep the lines in. If it has them already, only the queries are timed. */
const DATABASE_URL = process.env.NOCTURNE_BENCH_DATABASE_URL;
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

/** One of `shares` equal parts of the lines. */
function* textOf(share: number, shares: number): Generator<string> {
  for (let first = share * LINES_A_WRITE; first < LINES; first += shares * LINES_A_WRITE) {
    const length = Math.min(LINES_A_WRITE, LINES - first);
    yield Array.from({ length }, (_, index) => `${lineOf(first + index)}\n`).join('');
  }
}

function send(port: number, share: number): Promise<void> {
  return pipeline(textOf(share, CONNECTIONS), connect(port, '127.0.0.1'));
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

type Period = { since: string; until: string };
type Query = (client: ApiClient, period: Period) => Promise<{ cutShort?: string }>;

function search(input: InputOf<'search-log'>): Query {
  return (client, period) => client.call('search-log', { ...input, ...period });
}

function count(input: InputOf<'get-log-statistics'>): Query {
  return (client, period) => client.call('get-log-statistics', { ...input, ...period });
}

function patterns(input: InputOf<'analyze-log-patterns'>): Query {
  return (client, period) => client.call('analyze-log-patterns', { ...input, ...period });
}

/** The time in which the lines came. Counts over it have lines in every step, as they do with steady traffic. */
async function periodOfLines(client: ApiClient): Promise<Period> {
  const timeOf = async (text: string): Promise<number> => {
    const { items } = await client.call('search-log', { text, since: '-30d', limit: 1 });
    return new Date(items[0]?.time ?? 0).getTime();
  };
  return {
    since: new Date((await timeOf('uncorrectable')) - 5000).toISOString(),
    until: new Date((await timeOf('node')) + 5000).toISOString(),
  };
}

const BY_NODE = `grep -o 'node-[0-9]*' | awk '{ n[$0]++ } END { for (node in n) print node, n[node] }'`;
const BY_PATTERN = `tr -d 0-9 | awk '{ n[$0]++ } END { for (line in n) print line, n[line] }'`;

/** Each baseline is a shell command that reads the same lines from a file. Its patterns are cruder than Nocturne's. */
const QUERIES: [name: string, query: Query, baseline: string][] = [
  ['Search: a word in one of the oldest lines', search({ text: 'uncorrectable' }), 'grep -iF uncorrectable'],
  ['Search: the start of an address', search({ text: '10.77.201.' }), 'grep -F 10.77.201.'],
  [
    'Search: a common phrase on one node',
    search({ text: '"failed password"', object: 'node-7' }),
    `grep -wF node-7 | grep -iF 'failed password'`,
  ],
  [
    'Search: two common words of different kinds of line',
    search({ text: 'sshd established' }),
    'grep -iF sshd | grep -iF established',
  ],
  [
    'Search: two common values of one field',
    search({ text: 'Ethernet0/13 Ethernet0/21' }),
    'grep -iF Ethernet0/13 | grep -iF Ethernet0/21',
  ],
  [
    'Search: two common values of a field of every line',
    search({ text: 'node-17 node-18' }),
    'grep -iF node-17 | grep -iF node-18',
  ],
  ['Count: all lines by node', count({ groupBy: 'object' }), BY_NODE],
  ['Count: two common words, by time', count({ text: 'failed root' }), 'grep -iF failed | grep -ciF root'],
  ['Count: one node, by time', count({ object: 'node-7' }), 'grep -cwF node-7'],
  ['Count: a value that is in every second line', count({ text: 'node-1' }), 'grep -ciF node-1'],
  ['Patterns: all lines', patterns({}), BY_PATTERN],
  [
    'Patterns: two common words',
    patterns({ text: 'changed state' }),
    `grep -iF changed | grep -iF state | ${BY_PATTERN}`,
  ],
];

function requireWhole({ cutShort }: { cutShort?: string }): void {
  if (cutShort) throw new Error(cutShort);
}

async function filterFile(file: string, command: string): Promise<void> {
  const env = { PATH: process.env.PATH, LC_ALL: 'C' };
  const child = spawn('sh', ['-c', `exec < "$0"; ${command}`, file], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  // The output is read, because grep stops at the first match when it writes to /dev/null.
  child.stdout.resume();
  await once(child, 'close');
}

export async function run(): Promise<void> {
  const { client } = await startSubject(() => ({}), { DATABASE_URL }, OTHER_CLI);
  if (!(await client.call('list-logs')).lines) await fill(client);
  const period = await periodOfLines(client);
  const file = join(scratchFolder(), 'syslog');
  await pipeline(textOf(0, 1), createWriteStream(file));
  console.log('Medians of 3, against one run of grep and awk on the same lines in a cached file');
  for (const [name, query, command] of QUERIES) {
    const samples: number[] = [];
    while (samples.length < 3) samples.push(await timed(() => query(client, period).then(requireWhole)));
    compare(name, {
      ours: median(samples),
      baseline: await timed(() => filterFile(file, command)),
      unit: 'ms',
    });
  }
}
