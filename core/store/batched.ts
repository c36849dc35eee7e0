import DataLoader from 'dataloader';
import type { Db } from './db';

/**
 * Combines the calls from one turn of the event loop into one statement, as when many nodes log in at once.
 * `load` returns a value for each key, in order. Nothing is cached.
 */
export function batched<Key, Value>(
  load: (db: Db, keys: readonly Key[]) => Promise<Value[]>,
): (db: Db, key: Key) => Promise<Value> {
  const loaders = new WeakMap<Db, DataLoader<Key, Value>>();
  return (db, key) => {
    const loader =
      loaders.get(db) ??
      new DataLoader((keys) => load(db, keys), { cache: false, batchScheduleFn: setImmediate });
    loaders.set(db, loader);
    return loader.load(key);
  };
}

/**
 * Handles one group of items at a time. The items that arrive meanwhile form the next group, so a busy moment costs
 * one transaction and not one for each item. `handle` returns a value or an error for each item, in order.
 */
export function inGroups<Item, Value>(
  handle: (items: readonly Item[]) => Promise<(Value | Error)[]>,
): (item: Item) => Promise<Value> {
  let previous: Promise<unknown> = Promise.resolve();
  const start = (items: readonly Item[]): Promise<(Value | Error)[]> => {
    const handled = handle(items);
    previous = handled.catch(() => {});
    return handled;
  };
  const loader = new DataLoader(start, {
    cache: false,
    batchScheduleFn: (dispatch) => void previous.then(() => setImmediate(dispatch)),
  });
  return (item) => loader.load(item);
}
