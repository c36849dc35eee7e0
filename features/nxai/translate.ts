import type { z } from 'zod';
import { Refusal, requireFound } from '../../core/common/errors';
import type { Page } from '../../core/store/page';
import { operations as chats } from '../../engine/chats/routes';
import { operations as savedPrompts } from '../../engine/chats/saved-prompt-routes';
import type { Context, Operation } from '../../engine/gate/operation';
import { perform } from '../../engine/gate/perform';
import { operations as operators } from '../../engine/operators/routes';
import { operations as runs } from '../../engine/runs/routes';
import { feature as approvals } from '../approvals';
import { feature as settings } from '../settings';
import { nxaiLiteral } from './literal';

const OURS: Operation[] = [
  approvals.operations,
  chats,
  operators,
  runs,
  savedPrompts,
  settings.operations,
].flat();

export function operationNamed(name: string): Operation {
  return requireFound(
    OURS.find((operation) => operation.name === name),
    `The operation ${name}`,
  );
}

/** Performs one of Nocturne's own operations, with its check of rights and its audit row. */
export function call<Output = void>(context: Context, name: string, input: unknown): Promise<Output> {
  return perform(context, operationNamed(name), input) as Promise<Output>;
}

/** NetXMS's lists have no pages. */
export async function callForAll<Item>(context: Context, name: string, filter: object = {}): Promise<Item[]> {
  const items: Item[] = [];
  let after: number | undefined;
  do {
    const page = await call<Page<Item>>(context, name, { ...filter, after, limit: 1000 });
    items.push(...page.items);
    after = page.next ?? undefined;
  } while (after);
  return items;
}

/** Defines a NetXMS-compatible route. It writes no audit row, because the operations that it calls do. */
export function translation<Input extends z.ZodType, Output extends z.ZodType>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return {
    ...operation,
    name: `nxai-${operation.name}`,
    description: `For NetXMS clients. ${operation.description}`,
    audited: false,
    handler: (context, input) =>
      operation.handler(context, input).catch((error: unknown) => {
        throw error instanceof Refusal ? new Refusal(error.kind, nxaiLiteral(error.message)) : error;
      }),
  };
}

/** One of our operations under NetXMS's route, with the same input and reply. */
export function alias(name: string, route: Operation['route']): Operation {
  return translation({
    ...operationNamed(name),
    route,
    handler: (context, input) => call(context, name, input),
  });
}
