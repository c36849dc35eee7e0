import { messageOf } from '../core/common/errors';
import { withCleanUp } from './support';
import { background } from './wide/background';
import { bulk } from './wide/bulk';
import { commands } from './wide/commands';
import { devices } from './wide/devices';
import { startEstate } from './wide/estate';
import { functions } from './wide/functions';
import { pages } from './wide/pages';
import { reads } from './wide/reads';
import { printGroup, printReasons, printSkipped, type Result } from './wide/report';
import { type Group, lookCloser, measure, type Pass, type Row, type Timing } from './wide/rows';
import { addSingles, writes } from './wide/writes';
import { writingCommands } from './wide/writing-commands';

const SIZES = [200, 10_000];
/** Writes come last, so that the others find the estate as it was filled. */
const GROUPS = [reads, functions, background, commands, pages, bulk, writes, writingCommands, devices];
/** Only the rows whose name or group holds this text are timed. */
const FILTER = process.env.NOCTURNE_BENCH_ROWS ?? '';

async function walk(group: Group, pass: Pass): Promise<Result[]> {
  const estate = `${pass.estate.nodes.toLocaleString('en')} nodes${pass.scale > 1 ? ', 10x inputs' : ''}`;
  const timings = new Map<Row, Timing>();
  for (const row of await group.rows(pass)) {
    if (!`${group.name} ${row.name}`.includes(FILTER)) continue;
    try {
      timings.set(row, await measure(row, group.samples));
    } catch (error) {
      console.error(`${row.name} failed on ${estate}, for ${pass.user.name}: ${messageOf(error)}`);
      process.exitCode = 1;
    }
  }
  await lookCloser(timings, group);
  return [...timings].map(([{ name }, timing]) => ({ group, name, estate, user: pass.user.name, ...timing }));
}

async function timeEstate(nodes: number): Promise<Result[]> {
  const estate = await startEstate(nodes);
  const passes = estate.users.flatMap((user) =>
    (estate.isSmall ? ([1] as const) : ([1, 10] as const)).map((scale) => ({ estate, user, scale })),
  );
  await addSingles({ estate, user: estate.users[0], scale: 1 });
  const results: Result[] = [];
  for (const group of GROUPS) {
    for (const pass of passes) results.push(...(await walk(group, pass)));
  }
  return results;
}

export async function run(): Promise<void> {
  const results: Result[] = [];
  for (const nodes of SIZES) await withCleanUp(async () => void results.push(...(await timeEstate(nodes))));
  for (const group of GROUPS) {
    const own = results.filter((result) => result.group === group);
    if (own.length > 0) printGroup(group, own, FILTER !== '');
  }
  printReasons(results);
  if (!FILTER) printSkipped();
}
