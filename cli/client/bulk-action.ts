import type { Command } from 'commander';
import { pluralize } from '../../core/common/text';
import { type ApiClient, addAction, positiveInteger, printResult } from '.';

const AT_ONCE = 1000;

interface BulkAction {
  verb: string;
  /** The verb in the past tense. */
  done: string;
  description: string;
  operation: 'confirm-tokens' | 'release-holds' | 'cancel-holds';
  noun: string;
  /** The help text of `--all`. */
  all: string;
  listAll(client: ApiClient): Promise<{ id: number }[]>;
}

/** Adds a subcommand that acts on the ids that are given, or on all items. */
export function addBulkAction(command: Command, action: BulkAction): void {
  const { verb, done, description, operation, noun, all, listAll } = action;
  addAction<{ all?: true }>(command, `${verb} [ids...]`, description, async (client, options, ...args) => {
    const named = args.flat().map(positiveInteger);
    if (named.length > 0 === Boolean(options.all)) throw new Error(`Give the ids of ${noun}s, or --all`);
    const ids = options.all ? (await listAll(client)).map(({ id }) => id) : named;
    for (let start = 0; start < ids.length; start += AT_ONCE) {
      await client.call(operation, { ids: ids.slice(start, start + AT_ONCE) });
    }
    printResult(options, { ids }, `${done} ${pluralize(ids.length, noun)}.`);
  }).option('--all', all);
}
