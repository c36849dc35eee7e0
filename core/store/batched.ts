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
