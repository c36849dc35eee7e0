import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Vault } from '../../core/access/vault';
import type { Db } from '../../core/store/db';
import { Sql } from '../../core/store/sql';
import type { NewLine } from '../../features/logs/line';
import { storeLines } from '../../features/logs/store';

export const FIRST_NODE = 1001;
export const FIRST_SITE = 2;
export const GROUP = 24;

const LINES_A_NODE = 20;
const LINES_A_WRITE = 4000;
const DAY_MS = 86_400_000;

function script(text: string): Sql {
  return new Sql([text], []);
}

/** Triggers and foreign keys are off, which lets the files load side by side. */
async function load(db: Db, name: string): Promise<void> {
  const text = readFileSync(join(__dirname, 'fill', `${name}.sql`), 'utf8');
  await db.run`${script(`set local session_replication_role = replica; set local work_mem = '128MB'; ${text}`)}`;
}

function lineOf(n: number, nodes: number): NewLine {
  const source = {
    log: 'syslog',
    host: `node-${1 + (n % nodes)}`,
    objectId: FIRST_NODE + (n % nodes),
    receivedAt: Date.now() - DAY_MS * (1 - n / (nodes * LINES_A_NODE)),
  } as const;
  return n % 3 === 0
    ? { ...source, severity: 6, app: 'sshd', message: `Failed password for root on port ${n % 65_536}` }
    : { ...source, severity: 4, app: 'rpd', message: `BGP peer in AS ${n % 997} is no longer Established` };
}

async function fillLogs(db: Db, nodes: number): Promise<void> {
  for (let first = 0; first < nodes * LINES_A_NODE; first += LINES_A_WRITE) {
    await storeLines(
      db,
      Array.from({ length: LINES_A_WRITE }, (_, index) => lineOf(first + index, nodes)),
    );
  }
}

/** Two versions of 300 lines for each node, but of 3,000 for the second node of the first site. */
async function fillBackups(db: Db, vault: Vault, nodes: number): Promise<void> {
  const sealed = (lines: number, version: number): Buffer =>
    vault.seal(Array.from({ length: lines }, (_, n) => `vlan ${n % 50 ? n : n + version}`).join('\n'));
  const longOne = FIRST_NODE + nodes / 100;
  for (const version of [1, 2]) {
    await db.run`
      insert into config_backups (node_id, lines, content)
      select id, case when id = ${longOne} then 3000 else 300 end,
        case when id = ${longOne} then ${sealed(3000, version)}::bytea else ${sealed(300, version)}::bytea end
      from objects where class = 'node' order by id`;
  }
}

/** Fills a new installation, whose only users are the admin and the restricted one, in proportion to `nodes`. */
export async function fill(db: Db, vault: Vault, nodes: number): Promise<void> {
  await db.run`${script(`create schema bench; create function bench.nodes() returns integer immutable return ${nodes}`)}`;
  await load(db, 'helpers');
  await Promise.all([load(db, 'estate'), load(db, 'events'), load(db, 'work'), fillLogs(db, nodes)]);
  await fillBackups(db, vault, nodes);
  await db.run`vacuum analyze`;
}
