import type { Command } from 'commander';
import { pluralize } from '../../core/common/text';
import { addAction, positiveInteger, printResult } from '.';

const AT_ONCE = 1000;

interface BulkAction {
  verb: string;
  /** The verb as it is said afterwards. */
  done: string;
  description: string;
  /** The list. The ids are posted to `path/verb`. */
  path: string;
  noun: string;
  /** What `--all` stands for, and the query that lists it. */
  all: string;
  query?: Record<string, boolean>;
}

/** Adds a subcommand that acts on the ids that are given, or on all. */
export function addBulkAction(command: Command, action: BulkAction): void {
  const { verb, done, description, path, noun, all, query } = action;
  addAction<{ all?: true }>(command, `${verb} [ids...]`, description, async (client, options, ...args) => {
    const named = args.flat().map(positiveInteger);
    if (named.length > 0 === Boolean(options.all)) throw new Error(`Give the ids of ${noun}s, or --all`);
    const ids = options.all
      ? (await client.list<{ id: number }>(path, query, Infinity)).map(({ id }) => id)
      : named;
    for (let start = 0; start < ids.length; start += AT_ONCE) {
      await client.post(`${path}/${verb}`, { ids: ids.slice(start, start + AT_ONCE) });
    }
    printResult(options, { ids }, `${done} ${pluralize(ids.length, noun)}.`);
  }).option('--all', all);
}
