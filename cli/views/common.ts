import { InvalidArgumentError } from 'commander';
import { formatDuration, UNITS } from '../../core/common/duration';
import { type ApiClient, type Column, formatValue } from '../client';
import type { ListCommand } from '../client/subcommands';

export { formatDuration };

/** Parses `90`, `90s`, `5m`, `2h` or `1d`. */
export function parseSeconds(text: string): number {
  const [, count, unit] = /^([1-9]\d*)([smhd]?)$/.exec(text) ?? [];
  if (!count) throw new InvalidArgumentError('Expected a length of time such as 90s, 5m, 2h or 1d.');
  return Number(count) * UNITS[(unit || 's') as keyof typeof UNITS];
}

export function timeLeft(until: string): string {
  return formatDuration(Math.max(Date.parse(until) - Date.now(), 0) / 1000);
}

export function age(since: string): string {
  return formatDuration(Math.max(Date.now() - Date.parse(since), 0) / 1000);
}

/** The columns for which this item has something to show. */
export function nonEmptyColumns<Item>(item: Item, columns: Column<Item>[]): Column<Item>[] {
  return columns.filter((column) => {
    const value = typeof column === 'string' ? item[column] : column[1](item);
    return Array.isArray(value) ? value.length > 0 : (value ?? '') !== '';
  });
}

/** Makes a list show only what is pending, unless it is given --state. */
export function pendingByDefault(
  list: ListCommand<'list-approvals'> | ListCommand<'list-questions'>,
  otherStates: string,
): void {
  list.option('--state <state>', `pending, ${otherStates} or all`, 'pending').hook('preAction', () => {
    if (list.getOptionValue('state') === 'all') list.setOptionValue('state', undefined);
  });
}

/** The id of an object that is given by name, alias, address or id. */
export async function objectIdOf(client: ApiClient, object: string): Promise<number> {
  return (await client.call('get-object', { object })).id;
}

interface Comment {
  createdAt: string;
  author: string | null;
  runId: number | null;
  text: string | null;
  evidence?: unknown[];
}

export function describeComment({ createdAt, author, runId, text, evidence }: Comment): string {
  const uncited = text !== null && evidence?.length === 0 ? ', citing no evidence' : '';
  const writer = runId ? `a model in run ${runId}${uncited}` : (author ?? 'a deleted user');
  const shown = text ?? '(hidden, as the model could see more than you can)';
  return `${formatValue(createdAt)}, ${writer}: ${shown.replaceAll('\n', '\n  ')}`;
}
