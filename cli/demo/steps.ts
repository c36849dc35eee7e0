import { setTimeout as sleep } from 'node:timers/promises';
import type { ReplyOf } from '../../client';
import { type ApiClient, print } from '../client';
import { describeCause } from '../views/run';

const PATIENCE_MS = 300_000;

/** Reads a list again and again, until it has a wanted item. */
export async function waitForItem<Item>(
  signal: AbortSignal,
  list: () => Promise<Item[]>,
  wanted: (item: Item) => boolean = () => true,
): Promise<Item> {
  for (const giveUp = Date.now() + PATIENCE_MS; Date.now() < giveUp; ) {
    const item = (await list()).find(wanted);
    if (item) return item;
    await sleep(200, undefined, { signal });
  }
  throw new Error('The demo gave up waiting for its next step');
}

export async function showRun(client: ApiClient, { id }: { id: number }): Promise<ReplyOf<'get-run'>> {
  const run = await client.call('get-run', { id });
  for (const { kind, calls } of run.steps) {
    if (kind === 'prompt') {
      if (calls.length > 0) print(`   Briefing: ${calls.map(({ name }) => name).join(', ')}`);
      continue;
    }
    for (const { name, arguments: input, status } of calls) {
      if (input.command) print(`   ${input.node}$ ${input.command}  (${status})`);
      else if (name !== 'finish-iteration') print(`   ${name}  (${status})`);
    }
  }
  const causes = (run.causes ?? []).map((cause) => `   Cause: ${describeCause(cause)}\n`);
  print(`   ${run.explanation}\n${causes.join('')}`);
  if (run.state === 'failed') throw new Error(`Run ${id} failed`);
  return run;
}
